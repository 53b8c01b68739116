"""Proves an assignment's solution, suites and self-checks."""

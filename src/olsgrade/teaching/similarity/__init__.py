"""Finds work that shares something rare. It only informs the class report, and never changes a mark."""

"""Loads an assignment's hidden suites, draws their test cases, and runs a function through them."""

"""Runs a student's code in the sandbox: one answer with its second chances, or whole notebooks for nbgrader's tests."""

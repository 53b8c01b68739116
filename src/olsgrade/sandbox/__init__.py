"""Runs untrusted code in a confined process. Knows nothing of notebooks, tests or marks."""

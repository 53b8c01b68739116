"""Runs one answer in the sandbox, with its second chances."""

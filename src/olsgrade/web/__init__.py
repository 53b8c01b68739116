"""Serves the marking page, and keeps the table and the pages up to date meanwhile."""

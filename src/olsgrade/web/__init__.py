"""Serves the marking page."""

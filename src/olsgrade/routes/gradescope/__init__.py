"""Gradescope: the zip that the instructor uploads, and what runs inside it."""

"""A short supervised quiz on each student's own work: its pages, their key, and the marks."""

"""Grades one notebook. Every route to a mark goes through here."""

"""Keeps a course's translations in step with the English, and makes their hand-outs."""

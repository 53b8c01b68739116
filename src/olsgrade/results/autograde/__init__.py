"""Grades a class on several cores, and replays an appeal."""

"""Turns the files that were named into one submission for each student."""

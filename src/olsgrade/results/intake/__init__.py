"""Turns the files that were named into one bundle for each student."""

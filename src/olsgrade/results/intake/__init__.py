"""Turns the notebooks, folders and zips that the instructor gives into one submission for each student."""

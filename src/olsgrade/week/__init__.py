"""The instructor's steps. Each takes a course and a results folder, returns data, and prints nothing."""

"""Grades submissions: the engine for one notebook, a worker around it, and the batch for a class."""

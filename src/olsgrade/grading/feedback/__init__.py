"""Tells the student what is wrong with an answer, with an example that they can paste."""

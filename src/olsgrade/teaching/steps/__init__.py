"""The instructor's steps, such as grading, marking and exporting. Each takes a `ResultsSession`, and returns messages.

A step prints nothing, and does not look at the working directory. The commands and the instructor's page call them.
"""

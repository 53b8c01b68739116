"""The instructor's steps. Each takes a desk, which is a course and a results folder, and returns messages.

A step prints nothing, and does not look at the working directory. The commands and the marking page are layers over it.
"""

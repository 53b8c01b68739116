"""The instructor's steps. Each takes a `ResultsSession`, and returns messages.

A step prints nothing, and does not look at the working directory. The commands and the marking page are layers over it.
"""

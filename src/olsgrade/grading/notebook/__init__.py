"""Reads notebooks, damaged ones too, and finds the code and the text that answer each question."""

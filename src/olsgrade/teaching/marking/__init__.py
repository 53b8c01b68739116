"""Marking by hand: the marking page, the packets that carry it to other markers, and marks from CSV files."""

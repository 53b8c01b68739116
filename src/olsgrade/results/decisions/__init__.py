"""Decisions: what people said, such as a mark, a deadline or an excuse.

Decisions are only ever added. A later one on the same matter overrules an earlier one.
"""

"""Keeps nbgrader's gradebook in step with a results folder, in both directions. See docs/nbgrader.md."""

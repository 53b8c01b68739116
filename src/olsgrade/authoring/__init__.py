"""Tools for whoever edits the course: release, validate, and sample notebooks."""

"""Small edits to a student's code. One that makes the code right shows where the mistake is."""

"""What an author imports, and the verdict on an answer. Knows no least squares."""

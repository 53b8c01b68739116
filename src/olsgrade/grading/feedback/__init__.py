"""Why an answer is wrong, and how to say so."""

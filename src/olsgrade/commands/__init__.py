"""One function for each command, beside the declaration of its arguments."""

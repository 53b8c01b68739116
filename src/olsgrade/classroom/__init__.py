"""A whole class: who handed in what, the results folder, the gradebook and the final marks."""

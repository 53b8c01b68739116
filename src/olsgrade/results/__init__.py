"""The results folder: submissions, records and decisions, and the final marks that follow from them."""

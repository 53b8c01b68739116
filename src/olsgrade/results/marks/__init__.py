"""The one rule for entering a mark, and the final marks that follow from records and decisions."""

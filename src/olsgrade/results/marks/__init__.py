"""How a mark is entered, and how final marks follow from the grader's records and people's decisions."""

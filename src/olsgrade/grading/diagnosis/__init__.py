"""What is wrong with a failing answer, and the share of its points that it keeps for that."""

"""The subject: matrices to test on, exact answers, and how much rounding to allow."""

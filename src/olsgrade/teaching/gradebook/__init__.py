"""nbgrader's gradebook, as a view of a results folder."""

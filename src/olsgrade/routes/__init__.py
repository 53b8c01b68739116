"""Other programs that call the grader: pytest, nbgrader and Gradescope."""

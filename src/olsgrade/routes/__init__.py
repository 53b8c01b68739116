"""Ways into and out of the engine: pytest, nbgrader, the LMS and Gradescope."""

"""Takes one notebook to its marks and feedback. It knows nothing of least squares, or of the rest of the class."""

"""Who handed in what: layouts, LMS names, bounded archives, and which file is the notebook."""

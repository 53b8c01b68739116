"""Makes, translates and proves a course."""

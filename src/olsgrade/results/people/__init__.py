"""Who is who, which version counts, and how late it is. All of it follows from the submissions and the decisions."""

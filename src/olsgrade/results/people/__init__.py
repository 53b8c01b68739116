"""Who is who, which version counts, and how late it is. A pure function of submissions and decisions."""

"""What people read: the pages, the grade table and the feedback as plain text."""

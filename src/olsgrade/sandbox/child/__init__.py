"""What runs inside a student's process."""

"""A class's stored submissions, people, decisions and marks."""

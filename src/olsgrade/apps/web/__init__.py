"""The instructor's page: a second layer over `teaching.steps`, beside the commands. It stands on Flask and Waitress."""

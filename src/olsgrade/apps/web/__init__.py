"""The instructor's page: a second layer over `week`, beside the commands. It stands on Flask and Waitress."""

"""The command line and the instructor's page. Both only call the steps in `teaching` and `authoring`."""

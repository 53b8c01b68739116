"""nbgrader: its gradebook as a view of a results folder, and its formgrader."""

"""An autograded course on ordinary least squares. `docs/code.md` maps the packages."""

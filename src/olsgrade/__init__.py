"""An autograded course on ordinary least squares. `docs/developers.md` maps the packages."""

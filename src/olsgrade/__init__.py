"""An autograded course on ordinary least squares. `docs/developers.md` maps the packages."""

from pathlib import Path

PACKAGE = Path(__file__).resolve().parent

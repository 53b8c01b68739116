"""Lets `python -m olsgrade` run the command line."""

from olsgrade.cli import program

if __name__ == "__main__":
    raise SystemExit(program())

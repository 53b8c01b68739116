"""The files that student code may open, as Landlock rules."""

import os
import site
import sys
import sysconfig
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from olsgrade import PACKAGE
from olsgrade.sandbox.confinement.landlock import Right, Ruleset

SYSTEM = """
    /lib /lib64 /usr/lib /usr/lib64 /usr/local/lib /etc/ld.so.cache
    /usr/share/fonts /usr/local/share/fonts /usr/share/zoneinfo
"""
ON_FILES = Right.READ_FILE | Right.WRITE_FILE | Right.MAKE_REG | Right.REMOVE_FILE
ON_FOLDERS = Right.READ_DIR | Right.MAKE_DIR | Right.REMOVE_DIR


def build(scratch: Path, hidden: list[Path]) -> Ruleset:
    ruleset = Ruleset()
    libraries = _libraries()
    secrets = {path.resolve() for path in (*hidden, PACKAGE, *_installed_copies(libraries))}
    for library in libraries:
        if library.is_dir():
            ruleset.allow(library, Right.READ_DIR)
        for path in _around(library, secrets):
            ruleset.allow(path, Right.READ_FILE)
    ruleset.allow(Path("/dev/urandom"), Right.READ_FILE)
    ruleset.allow(Path(os.devnull), Right.READ_FILE | Right.WRITE_FILE)
    ruleset.allow(scratch, ON_FILES | ON_FOLDERS)
    return ruleset


def _libraries() -> set[Path]:
    python = [sysconfig.get_path("stdlib"), f"{sys.base_prefix}/lib"]
    packages = [*site.getsitepackages(), site.getusersitepackages(), str(Path(np.__file__).parent.parent)]
    names = [*SYSTEM.split(), *python, *packages]
    return {Path(name).resolve() for name in names if os.access(name, os.R_OK)}


def _installed_copies(libraries: set[Path]) -> Iterator[Path]:
    """Any installed copy of this package holds the course, also one that belongs to another Python."""
    for library in libraries:
        yield from library.glob("olsgrade")
        yield from library.glob("python*/*-packages/olsgrade")


def _around(path: Path, secrets: set[Path]) -> Iterator[Path]:
    """Paths that cover `path` less the secrets. Landlock has no rule that takes a subfolder back out."""
    if path in secrets or path.is_symlink():
        return
    if any(secret.is_relative_to(path) for secret in secrets):
        for entry in path.iterdir():
            yield from _around(entry, secrets)
    else:
        yield path

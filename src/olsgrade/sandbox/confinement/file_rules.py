"""The files that student code may open, as rules for Landlock, which refuses whatever no rule allows."""

import os
import site
import sys
import sysconfig
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from olsgrade import PACKAGE
from olsgrade.sandbox.confinement.landlock import Right, Ruleset

SYSTEM_PATHS = """
    /lib /lib64 /usr/lib /usr/lib64 /usr/local/lib /etc/ld.so.cache
    /usr/share/fonts /usr/local/share/fonts /usr/share/zoneinfo
"""
SCRATCH_FILE_RIGHTS = Right.READ_FILE | Right.WRITE_FILE | Right.MAKE_REG | Right.REMOVE_FILE
SCRATCH_FOLDER_RIGHTS = Right.READ_DIR | Right.MAKE_DIR | Right.REMOVE_DIR


def build(scratch: Path, hidden: list[Path]) -> Ruleset:
    """Return rules that let student code read the libraries, and write only in its scratch folder.

    The files of olsgrade itself and of the `hidden` paths stay unreadable, even where they lie among the libraries.
    """
    ruleset = Ruleset()
    libraries = _library_paths()
    secrets = {path.resolve() for path in (*hidden, PACKAGE, *_installed_copies(libraries))}
    for library in libraries:
        if library.is_dir():
            ruleset.allow(library, Right.READ_DIR)  # names may be listed everywhere in it, also those of secrets
        for path in _cover_without_secrets(library, secrets):
            ruleset.allow(path, Right.READ_FILE)
    ruleset.allow(Path("/dev/urandom"), Right.READ_FILE)
    ruleset.allow(Path(os.devnull), Right.READ_FILE | Right.WRITE_FILE)
    ruleset.allow(scratch, SCRATCH_FILE_RIGHTS | SCRATCH_FOLDER_RIGHTS)
    return ruleset


def _library_paths() -> set[Path]:
    """Return where this machine has the system's libraries and fonts, Python's standard library, and its packages."""
    standard_library = [sysconfig.get_path("stdlib"), f"{sys.base_prefix}/lib"]
    around_numpy = str(Path(np.__file__).parent.parent)
    packages = [*site.getsitepackages(), site.getusersitepackages(), around_numpy]
    candidates = [*SYSTEM_PATHS.split(), *standard_library, *packages]
    return {Path(path).resolve() for path in candidates if os.access(path, os.R_OK)}


def _installed_copies(libraries: set[Path]) -> Iterator[Path]:
    """Yield the folder of each installation of olsgrade among the libraries, whichever Python it belongs to.

    Student code must not read these folders, because olsgrade ships with the OLS course and its solutions.
    """
    for library in libraries:
        yield from library.glob("olsgrade")
        yield from library.glob("python*/*-packages/olsgrade")


def _cover_without_secrets(path: Path, secrets: set[Path]) -> Iterator[Path]:
    """Yield paths that together cover all of `path` except the secrets and symbolic links.

    Landlock has no rule that takes a subfolder back out. So a folder that holds a secret is allowed entry by entry.
    """
    if path in secrets or path.is_symlink():
        return
    if any(secret.is_relative_to(path) for secret in secrets):
        for entry in path.iterdir():
            yield from _cover_without_secrets(entry, secrets)
    else:
        yield path

"""The files that student code may open, as Landlock rules."""

import os
import site
import sys
import sysconfig
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import py_landlock as landlock
from py_landlock import AccessFs
from py_landlock.abi import get_supported_fs

SYSTEM = "/lib /lib64 /usr/lib /usr/lib64 /usr/local/lib /usr/share/fonts /usr/share/zoneinfo /etc/ld.so.cache"


def build(scratch: Path, hidden: list[Path]) -> landlock.RulesetFd:
    every_right = get_supported_fs(landlock.get_abi_version())
    ruleset = landlock.create_ruleset(landlock.RulesetAttr(handled_access_fs=every_right))

    def allow(path: Path, rights: AccessFs) -> None:
        descriptor = os.open(path, os.O_PATH)
        landlock.add_rule(ruleset, landlock.PathBeneathAttr(allowed_access=rights, parent_fd=descriptor))
        os.close(descriptor)

    packages = [*site.getsitepackages(), site.getusersitepackages(), str(Path(np.__file__).parent.parent)]
    names = [*SYSTEM.split(), *packages, sysconfig.get_path("stdlib"), f"{sys.base_prefix}/lib"]
    roots = {Path(name).resolve() for name in names if os.access(name, os.R_OK)}
    # Any installed copy of this package holds the course, also one that belongs to another Python.
    copies = [copy for root in roots for place in ("", "python*/*-packages/") for copy in root.glob(f"{place}olsgrade")]
    secrets = {path.resolve() for path in (*hidden, *copies, Path(__file__).parent.parent)}
    for root in roots:
        if root.is_dir():
            allow(root, AccessFs.READ_DIR)
        for path in _around(root, secrets):
            allow(path, AccessFs.READ_FILE)
    allow(Path("/dev/urandom"), AccessFs.READ_FILE)
    allow(Path(os.devnull), AccessFs.READ_FILE | AccessFs.WRITE_FILE)
    allow(scratch, every_right & ~AccessFs.EXECUTE)
    return ruleset


def _around(path: Path, secrets: set[Path]) -> Iterator[Path]:
    """Paths that cover `path` less the secrets. Landlock has no rule that takes a subfolder back out."""
    if path in secrets or path.is_symlink():
        return
    if any(secret.is_relative_to(path) for secret in secrets):
        for entry in path.iterdir():
            yield from _around(entry, secrets)
    else:
        yield path

"""The container's first program. It starts as root, and runs olsgrade as the owner of the mounted folder."""

import json
import os
import sys
import sysconfig
from pathlib import Path

HOME = Path("/home/grader")
WORK = HOME / "work"
PACKAGE = Path(sysconfig.get_path("purelib"), "olsgrade")
# The grader keeps these to start student code as a separate user, to end it, and to clear away its files.
# Docker and Podman grant them by default. The numbers are the kernel's.
CAPABILITIES = {"chown": 0, "dac_override": 1, "fowner": 3, "kill": 5, "setgid": 6, "setuid": 7}
# The first process of a container ignores SIGTERM unless it has a handler, and `docker stop` sends that.
START_OLSGRADE = """
import json, os, signal, sys
from olsgrade.cli import main
signal.signal(signal.SIGTERM, signal.default_int_handler)
sys.exit(main(json.loads(os.environ.pop("OLSGRADE_ARGUMENTS"))))
"""


def main(arguments: list[str]) -> None:
    """Check how the container was started, and then run olsgrade with these arguments as the work folder's owner."""
    if os.getuid() != 0 or not has_capabilities() or not os.access(HOME, os.W_OK):
        sys.exit("olsgrade: Start the container without --user, --userns, --cap-drop and --read-only.")
    if "--help" in arguments or "-h" in arguments:
        os.execvp("olsgrade", ["olsgrade", *arguments])
    if str(WORK) not in mounts():
        sys.exit(
            f'olsgrade: The results would be lost with the container. Add -v "${{PWD}}:{WORK}" to the command. '
            "In Git Bash, which rewrites that path, also put MSYS_NO_PATHCONV=1 before the command."
        )

    close_shared_folders()
    owner = WORK.stat()
    for folder in (HOME, PACKAGE):
        os.chown(folder, owner.st_uid, owner.st_gid)
    # Every user can read a command line in /proc, and this one may hold the seed.
    os.environ["OLSGRADE_ARGUMENTS"] = json.dumps(arguments)
    run_as(owner.st_uid, owner.st_gid, [sys.executable, "-P", "-c", START_OLSGRADE])


def has_capabilities() -> bool:
    """Tell whether this process has all the Linux capabilities that the grader needs."""
    status_lines = Path("/proc/self/status").read_text().splitlines()
    effective_line = next(line for line in status_lines if line.startswith("CapEff:"))
    effective_bits = int(effective_line.split()[1], 16)
    return all(effective_bits & (1 << bit) for bit in CAPABILITIES.values())


def mounts() -> dict[str, str]:
    """Return, by mount point, the name of what is mounted there."""
    rows = [line.split() for line in Path("/proc/self/mounts").read_text(errors="replace").splitlines()]
    return {mount_point: source for source, mount_point, *_ in rows}


def close_shared_folders() -> None:
    """Close the container's folders for shared memory and message queues to all users but their owner.

    Docker and Podman open these to every user, so one student could leave files there for the next.
    """
    mounted = mounts()
    if mounted.get("/dev/shm") != "shm":  # with --ipc=host they are the host's, and not ours to change
        return
    for folder in mounted.keys() & {"/dev/shm", "/dev/mqueue"}:
        os.chmod(folder, 0o700)


def run_as(user: int, group: int, command: list[str]) -> None:
    """Replace this process by the command, run as this user and group, and with the grader's capabilities kept."""
    kept = ",".join(f"+{name}" for name in CAPABILITIES)
    identity = [f"--reuid={user}", f"--regid={group}", "--clear-groups"]
    os.execvp("setpriv", ["setpriv", *identity, f"--inh-caps={kept}", f"--ambient-caps={kept}", *command])


if __name__ == "__main__":
    main(sys.argv[1:])

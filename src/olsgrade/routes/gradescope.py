"""Builds Gradescope's autograder zip, and grades one submission inside it."""

import base64
import contextlib
import html
import importlib.metadata
import json
import os
import re
import sys
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import msgspec

from olsgrade import files
from olsgrade.course import PACKAGE, Assignment, Course
from olsgrade.feedback.text import feedback
from olsgrade.grading.case_set import CaseSet
from olsgrade.grading.findings import ExerciseResult
from olsgrade.intake import candidates, entries
from olsgrade.results.records import Record
from olsgrade.run.tasks import Job, Task
from olsgrade.run.worker import Worker
from olsgrade.sandbox import isolation
from olsgrade.sandbox.isolation import Isolation

NOT_NEEDED = ("nbgrader", "filelock", "jinja2", "tqdm", "tzdata")


def build(assignment: Assignment, case_set: CaseSet, target: Path) -> None:
    root = assignment.course.root
    # The other lessons go along, blank, so that a notebook for one of them is recognised as that.
    course = [
        *assignment.suites.rglob("*.py"),
        *assignment.suites.glob("*.txt"),
        *(each.released for each in assignment.siblings),
    ]
    with (
        files.writing(target) as file,
        zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive,
    ):
        for script in (PACKAGE / "routes" / "gradescope_files").iterdir():
            member = zipfile.ZipInfo(script.name)
            member.create_system, member.external_attr = 3, 0o100755 << 16
            archive.writestr(member, script.read_text("utf-8"))
        for path in course:
            archive.write(path, path.relative_to(root))
        for path in PACKAGE.rglob("*.py"):
            if "_course" not in path.relative_to(PACKAGE).parts:
                archive.write(path, path.relative_to(PACKAGE.parent))
        archive.writestr("cases.json", msgspec.json.encode(case_set))
        archive.writestr("requirements.txt", "\n".join(_requirements()) + "\n")
        archive.writestr("python-version", f"{sys.version_info.major}.{sys.version_info.minor}\n")


def _requirements() -> Iterator[str]:
    """The versions that the cases were vetted with."""
    for requirement in importlib.metadata.requires("olsgrade") or ():
        name = re.split(r"[^\w-]", requirement)[0]
        if name not in NOT_NEEDED and "extra ==" not in requirement:
            try:
                yield f"{name}=={importlib.metadata.version(name)}"
            except importlib.metadata.PackageNotFoundError:  # for Linux only, and the zip is built elsewhere
                yield requirement


def run(root: Path) -> None:
    """`root` is /autograder. Nothing secret is opened before the folders are closed to other users."""
    source, results = root / "source", root / "results"
    results.mkdir(exist_ok=True)
    for path in (source, results, root / "submission", root / "submission_metadata.json"):
        if path.exists():
            path.chmod(0o700)
    kind = Isolation.USER if isolation.obstacle() and os.geteuid() == 0 else isolation.for_students()
    course = Course(source)
    job = Job(course.assignment(course.names[0]), kind, source / "cases.json")
    with contextlib.closing(Worker(job)) as worker:
        record = worker.grade(Task(candidates.read(list(entries.of_folder(root / "submission", ())))))
    files.write(results / "results.json", json.dumps(report(record)).encode())


def report(record: Record) -> dict[str, Any]:
    """What could not be graded has no score. Gradescope then shows the staff an error, and not a 0."""
    findings = record.findings
    heading = ["This result is not final. Fix the cause and submit again, or ask your instructor to look."]
    causes = [doubt.cause for doubt in findings.all_doubts]
    lines = [*(heading if causes else []), *causes, *findings.notes]
    scores = [each.score for each in findings.exercises if each.score is not None]
    return ({"score": sum(scores)} if len(scores) == len(findings.exercises) else {}) | {
        "output": "\n".join([*lines, "The written questions are marked by hand."]),
        "output_format": "text",
        "tests": [_test(number, each) for number, each in enumerate(findings.exercises, 1)],
        "extra_data": {"isolation": record.isolation, "attention": list(map(str, findings.all_doubts))},
    }


def _test(number: int, result: ExerciseResult) -> dict[str, Any]:
    output = f"<pre>{html.escape(feedback(result))}</pre>"
    if result.picture:
        output += f'<img alt="Your plot" src="data:image/png;base64,{base64.b64encode(result.picture).decode()}">'
    return ({} if result.score is None else {"score": result.score}) | {
        "name": result.name,
        "number": str(number),
        "max_score": result.max_score,
        "status": "passed" if result.status == "right" else "failed",
        "output": output,
        "output_format": "html",
    }


if __name__ == "__main__":
    run(Path(sys.argv[1]))

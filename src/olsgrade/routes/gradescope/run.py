"""Grades one submission inside Gradescope's container."""

import base64
import contextlib
import html
import json
import os
import sys
from pathlib import Path
from typing import Any

import msgspec

from olsgrade.common import files
from olsgrade.common.messages import AS_WRITTEN, Message, worded
from olsgrade.grading import file_listing, languages
from olsgrade.grading.course import Course
from olsgrade.grading.engine.worker import GradingTask, Worker, WorkerSetup
from olsgrade.grading.feedback.plain_text import feedback
from olsgrade.grading.findings import ExerciseResult, Findings
from olsgrade.results.intake import notebook_files
from olsgrade.sandbox.confinement import isolation
from olsgrade.sandbox.confinement.isolation import Isolation

SETTINGS = "settings.json"


class Settings(msgspec.Struct):
    assignment: str
    visibility: str


def run(root: Path) -> None:
    """`root` is /autograder. Nothing secret is opened before the folders are closed to other users."""
    source, results = root / "source", root / "results"
    results.mkdir(exist_ok=True)
    (results / "results.json").unlink(missing_ok=True)
    for path in (source, results, root / "submission", root / "submission_metadata.json"):
        if path.exists():
            path.chmod(0o700)
    kind = Isolation.USER if isolation.obstacle() and os.geteuid() == 0 else isolation.for_students()
    settings = msgspec.json.decode((source / SETTINGS).read_bytes(), type=Settings)
    setup = WorkerSetup(Course(source).assignment(settings.assignment), kind, source / "cases.json")
    with contextlib.closing(Worker(setup)) as worker:
        handed_in = list(file_listing.list_folder(root / "submission", ()))
        read = notebook_files.read if setup.assignment.is_own_format else notebook_files.read_folder
        findings = worker.grade(GradingTask(read(handed_in)))
    if any(each.score is None for each in findings.exercises):
        # Gradescope would add up the scores that there are. It shows an error only where there is no results file.
        sys.exit(refusal(findings))
    with worded(languages.wording(setup.assignment.course, findings.language, settings.assignment)):
        files.write(results / "results.json", json.dumps(report(findings, kind, settings.visibility)).encode())


def refusal(findings: Findings) -> str:
    """For the staff, who see what the autograder prints."""
    graded = [feedback(each) for each in findings.exercises if each.score is not None]
    heading = "NOT GRADED. This submission has no mark, and it is not a 0."
    step = "Have it submitted again, or export the submissions and mark it with olsgrade."
    return "\n\n".join([heading, *(flag.cause for flag in findings.all_flags), step, *graded])


def report(findings: Findings, kind: Isolation, visibility: str) -> dict[str, Any]:
    heading = [str(Message("feedback.resubmit"))]
    causes = [flag.cause for flag in findings.all_flags]
    lines = [*(heading if causes else []), *causes, *map(str, findings.notes)]
    with worded(AS_WRITTEN):
        for_the_staff = list(map(str, findings.all_flags))
    return {
        "score": round(sum(each.score or 0 for each in findings.exercises), 6),
        "output": "\n".join([*lines, str(Message("feedback.by-hand"))]),
        "output_format": "text",
        "visibility": visibility,
        "tests": [_test(number, each, visibility) for number, each in enumerate(findings.exercises, 1)],
        "extra_data": {"isolation": kind, "attention": for_the_staff},
    }


def _test(number: int, result: ExerciseResult, visibility: str) -> dict[str, Any]:
    output = f"<pre>{html.escape(feedback(result))}</pre>"
    if result.picture:
        title, picture = html.escape(str(Message("feedback.your-plot"))), base64.b64encode(result.picture).decode()
        output += f'<img alt="{title}" src="data:image/png;base64,{picture}">'
    return {
        "score": result.score,
        "visibility": visibility,
        "name": result.name,
        "number": str(number),
        "max_score": result.max_score,
        "status": "passed" if result.status == "right" else "failed",
        "output": output,
        "output_format": "html",
    }


if __name__ == "__main__":
    run(Path(sys.argv[1]))

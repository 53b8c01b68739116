"""Grades one submission inside Gradescope's container. docs/lms.md has the rules, under "Gradescope".

The *findings* are the grader's result for each exercise. A *flag* is a reason why a person should look at them.
"""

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
OWNER_ONLY = 0o700


class Settings(msgspec.Struct):
    """What `olsgrade gradescope` tells this program, through a file in the zip."""

    assignment: str
    visibility: str  # Gradescope's word for when students see their results


def run(root: Path) -> None:
    """Grade `submission/` with the unpacked zip in `source/`, and write `results/results.json`.

    These are all in `root`, which is /autograder. If an exercise cannot be graded, exit with an error instead.
    """
    source = root / "source"
    results = root / "results"
    results.mkdir(exist_ok=True)
    (results / "results.json").unlink(missing_ok=True)
    # The student's code may run as another user, who must not read these. So their permissions are set first of all.
    for path in (source, results, root / "submission", root / "submission_metadata.json"):
        if path.exists():
            path.chmod(OWNER_ONLY)
    # Where the usual sandbox is not available, the superuser can still run the student's code as a separate user.
    sandbox_is_unavailable = bool(isolation.obstacle())
    needs_separate_user = sandbox_is_unavailable and os.geteuid() == 0
    confinement = Isolation.USER if needs_separate_user else isolation.for_students()
    settings = msgspec.json.decode((source / SETTINGS).read_bytes(), type=Settings)
    assignment = Course(source).assignment(settings.assignment)
    setup = WorkerSetup(assignment, confinement, source / "cases.json")  # that file has the class's test cases
    with contextlib.closing(Worker(setup)) as worker:
        handed_in = list(file_listing.list_folder(root / "submission", skip=()))
        # One of our own lessons needs only the notebook, code and pictures. A plain nbgrader one may read any file.
        read = notebook_files.read if assignment.is_own_format else notebook_files.read_folder
        findings = worker.grade(GradingTask(read(handed_in)))
    if any(result.score is None for result in findings.exercises):  # an exercise could not be graded
        # Gradescope would add up the scores that there are. It shows an error only where there is no results file.
        sys.exit(_why_not_graded(findings))
    students_language = languages.wording(assignment.course, findings.language, assignment.name)
    with worded(students_language):  # all messages in this block come out in that language
        content = report(findings, confinement, settings.visibility)
    files.write(results / "results.json", json.dumps(content).encode())


def _why_not_graded(findings: Findings) -> str:
    """Return the text for the staff on a submission without a mark: why, what to do, and what could be graded."""
    heading = "NOT GRADED. This submission has no mark, and it is not a 0."
    causes = [flag.cause for flag in findings.all_flags]
    advice = "Have it submitted again, or export the submissions and mark it with olsgrade."
    graded = [feedback(result) for result in findings.exercises if result.score is not None]
    return "\n\n".join([heading, *causes, advice, *graded])


def report(findings: Findings, confinement: Isolation, visibility: str) -> dict[str, Any]:
    """Return the content of Gradescope's results.json. Its score is the sum of the exercises' automatic marks."""
    lines = [flag.cause for flag in findings.all_flags]
    if lines:  # there are flags, so the student is first advised to submit again
        lines.insert(0, str(Message("feedback.resubmit")))
    # The grader's notes follow, and last a line that says that written questions are marked by hand.
    lines += map(str, [*findings.notes, Message("feedback.by-hand")])
    with worded(AS_WRITTEN):  # in English, whatever the student's language is
        flags_for_the_staff = list(map(str, findings.all_flags))
    return {
        "score": round(sum(result.score or 0 for result in findings.exercises), 6),
        "output": "\n".join(lines),
        "output_format": "text",
        "visibility": visibility,
        "tests": [_as_test(number, result, visibility) for number, result in enumerate(findings.exercises, 1)],
        "extra_data": {"isolation": confinement, "attention": flags_for_the_staff},
    }


def _as_test(number: int, result: ExerciseResult, visibility: str) -> dict[str, Any]:
    """Return one exercise's entry among the `tests` of results.json, with its feedback and any plot as HTML."""
    output = f"<pre>{html.escape(feedback(result))}</pre>"
    if result.picture:
        title = html.escape(str(Message("feedback.your-plot")))
        picture = base64.b64encode(result.picture).decode()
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

"""Makes the sample class, and grades it."""

import shutil
from pathlib import Path

from olsgrade.common import files
from olsgrade.common.errors import UserError
from olsgrade.common.messages import Message
from olsgrade.grading.course import Assignment
from olsgrade.results.storage import opening
from olsgrade.teaching.steps import admission
from olsgrade.teaching.steps.grade import GradingOptions, grade
from olsgrade.teaching.steps.session import ResultsSession

DEMO_SIZE = 24


def grade_sample_class(session: ResultsSession, assignment: Assignment, run: GradingOptions) -> list[Message]:
    from olsgrade.authoring import samples  # slow to import

    notebooks = session.path / admission.SAMPLE_CLASS
    if opening.holds_results(session.path) and not admission.is_sample_class(session.path):
        raise UserError(f"{session.path} holds a real class. Choose another --out for the demo.")
    with session.changing(assignment):
        samples.write_class(assignment, notebooks, DEMO_SIZE)
        cut_short = (notebooks / "s001.ipynb").read_bytes()[:5000]
        files.write(notebooks / f"s{DEMO_SIZE + 1:03}.ipynb", cut_short)
    return grade(session, assignment, [notebooks], run)


def remove_sample_class(session: ResultsSession) -> None:
    """Delete its folder, unless an earlier release has let real work into it."""
    with session.reading() as folder:
        places = [Path(entry.places[-1]) for entry in folder.register.submissions]
    if not admission.is_sample_class(session.path) or any(place.parts[0] != admission.SAMPLE_CLASS for place in places):
        raise UserError("This folder also holds work that is not made up, so it was not removed.")
    shutil.rmtree(session.path)

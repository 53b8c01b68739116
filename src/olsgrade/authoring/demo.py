"""Makes the sample class, whose students are made up, and grades it. `session.path` is its results folder."""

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

DEMO_SIZE = 24  # students with a readable notebook
CUT_SHORT_AT = 5000  # bytes


def grade_sample_class(session: ResultsSession, assignment: Assignment, run: GradingOptions) -> list[Message]:
    """Write the sample class's notebooks into the results folder, grade them, and return what grading reports.

    One more student hands in a file that was cut short, to show what happens to a damaged notebook.
    """
    from olsgrade.authoring import samples  # slow to import

    notebooks = session.path / admission.SAMPLE_CLASS  # the subfolder for the made-up notebooks
    if opening.holds_results(session.path) and not admission.is_sample_class(session.path):
        raise UserError(f"{session.path} holds a real class. Choose another --out for the demo.")
    with session.changing(assignment):  # this makes the results folder if it is missing, and locks it
        samples.write_class(assignment, notebooks, DEMO_SIZE)
        cut_short = (notebooks / "s001.ipynb").read_bytes()[:CUT_SHORT_AT]
        files.write(notebooks / f"s{DEMO_SIZE + 1:03}.ipynb", cut_short)
    return grade(session, assignment, [notebooks], run)


def remove_sample_class(session: ResultsSession) -> None:
    """Delete the sample class's results folder.

    Raise `UserError` instead, unless every submission is known to have come from the subfolder of made-up notebooks.
    An earlier version of olsgrade could let real work into this folder.
    """
    with session.reading() as folder:
        all_places = [submission.places for submission in folder.register.submissions]
    # `places[-1]` is where a submission was found, relative to the results folder, such as `sample-class/s001.ipynb`.
    # `places` is empty if an early version of olsgrade took the submission in.
    is_all_made_up = all(places and Path(places[-1]).is_relative_to(admission.SAMPLE_CLASS) for places in all_places)
    if not admission.is_sample_class(session.path) or not is_all_made_up:
        raise UserError("This folder also holds work that is not made up, so it was not removed.")
    shutil.rmtree(session.path)

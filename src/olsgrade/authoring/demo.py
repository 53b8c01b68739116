"""Makes the sample class, and grades it."""

from olsgrade.common import files
from olsgrade.common.errors import UserError
from olsgrade.common.messages import Message
from olsgrade.grading.course import Assignment
from olsgrade.results.storage import opening
from olsgrade.teaching.steps.grade import GradingOptions, grade
from olsgrade.teaching.steps.session import ResultsSession

DEMO_SIZE = 24


def grade_sample_class(session: ResultsSession, assignment: Assignment, run: GradingOptions) -> list[Message]:
    from olsgrade.authoring import samples  # slow to import

    notebooks = session.path / "sample-class"
    if opening.holds_results(session.path) and not notebooks.is_dir():
        raise UserError(f"{session.path} holds a real class. Choose another --out for the demo.")
    with session.changing(assignment):
        samples.write_class(assignment, notebooks, DEMO_SIZE)
        cut_short = (notebooks / "s001.ipynb").read_bytes()[:5000]
        files.write(notebooks / f"s{DEMO_SIZE + 1:03}.ipynb", cut_short)
    return grade(session, assignment, [notebooks], run)

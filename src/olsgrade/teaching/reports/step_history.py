"""Describes the steps that were taken in a results folder, each with what it did and the marks that it moved.

A decision is one entry in the folder's log, such as a mark or an extension. A step is all that the instructor did in
one go. Its decisions and submissions carry its id in their field `step`. A deed is a sentence about one kind of thing
that a step did, such as "Made the files to hand back."
"""

import datetime
from collections import defaultdict
from dataclasses import dataclass

from olsgrade.common.messages import LISTED, Message, Words, listing, message
from olsgrade.results.decisions import on_class, on_exports, on_marks, on_quizzes, on_roster
from olsgrade.results.decisions.log import AnyDecision, subjects
from olsgrade.results.decisions.on_history import GraderVersion, MovedMark, Standing, Step, StepOutcome
from olsgrade.results.storage.folder import ResultsFolder
from olsgrade.teaching.reports.grades_csv import local_time

NAMES_SHOWN = 5  # in one deed
# The key of the deed for each kind of decision.
DEEDS: dict[type[AnyDecision], str] = {
    GraderVersion: "deed.regraded",
    on_class.DaysLate: "deed.days-late",
    on_class.Deadline: "deed.deadline",
    on_class.Extension: "deed.extension",
    on_class.Reassignment: "deed.other-id",
    on_class.Removal: "deed.removed",
    on_class.VersionChoice: "deed.version",
    on_exports.ExportFiles: "deed.export",
    on_exports.HandedBack: "deed.handed-back",
    on_exports.RegradeChoice: "deed.regrade-choice",
    on_marks.Comment: "deed.comment",
    on_marks.Mark: "deed.mark",
    on_marks.MistakeShare: "deed.share",
    on_marks.Resolution: "deed.let-stand",
    on_marks.RubricItem: "deed.rubric",
    on_quizzes.QuestionDropped: "deed.quiz-questions",
    on_quizzes.QuizAnswers: "deed.quiz-answers",
    on_quizzes.QuizPagesAdded: "deed.quiz-pages",
    on_quizzes.QuizReleased: "deed.quiz-shown",
    on_quizzes.SpareTaken: "deed.quiz-spare",
    on_roster.Absence: "deed.absence",
    on_roster.Excuse: "deed.excuse",
    on_roster.RosterSheet: "deed.roster",
}
# The key of the message for each state that a mark can be in.
STANDINGS = {
    "final": "standing.final",
    "so-far": "standing.so-far",
    "excused": "standing.excused",
    "none": "standing.none",
}


@dataclass(frozen=True)
class StepReport:
    """What the history shows of one step."""

    id: str
    at: datetime.datetime
    by: str  # who took the step
    deeds: list[Message]
    moved: list[MovedMark]
    is_undone: bool

    @property
    def title(self) -> Message:
        """One line that says when the step was taken, by whom, and what it did."""
        return message("history.step", time=local_time(self.at), by=self.by, deeds=self.deeds)

    def marks(self, backwards: bool = False) -> list[Message]:
        """List the marks that the step moved, from old to new. With `backwards`, list them as undoing it moves them."""
        lines = []
        for mark in self.moved:
            old, new = (mark.after, mark.before) if backwards else (mark.before, mark.after)
            lines.append(message("history.mark", who=mark.who, old=_in_words(old), new=_in_words(new)))
        return listing("history.marks", lines, most=LISTED)


def steps_in(folder: ResultsFolder) -> list[Step]:
    """Return the decision that starts each step, oldest first. Steps that were undone are among them."""
    return [decision for decision in folder.log if isinstance(decision, Step)]


def reports(folder: ResultsFolder, steps: list[Step]) -> list[StepReport]:
    """Return a report on each of these steps, in the same order."""
    decisions_by_step: dict[str, list[AnyDecision]] = {step.id: [] for step in steps}
    for decision in folder.log:
        if decision.step in decisions_by_step:
            decisions_by_step[decision.step].append(decision)
    return [_report(folder, step, decisions_by_step[step.id]) for step in steps]


def _report(folder: ResultsFolder, step: Step, decisions: list[AnyDecision]) -> StepReport:
    """Return the report on one step, given all the decisions that it entered."""
    deeds = _deeds(folder, step, decisions) or [Message("deed.other")]
    # A `StepOutcome` notes the marks that the step changed, each with its value before and after.
    outcomes = (decision for decision in decisions if isinstance(decision, StepOutcome))
    moved = [mark for outcome in outcomes for mark in outcome.moved]
    return StepReport(step.id, step.at, step.by, deeds, moved, is_undone=step.id in folder.undone)


def _deeds(folder: ResultsFolder, step: Step, decisions: list[AnyDecision]) -> list[Message]:
    """Return a deed for any work that the step took in, and one for each kind of decision that it entered."""
    submissions = folder.register.submissions  # this includes the submissions whose upload was undone
    # `owners` maps a submission's id to the id of the student who has it now. The class list lacks a submission whose
    # upload was undone, so such a submission goes by its first owner.
    first_owners = {submission.id: submission.student for submission in submissions}
    owners = first_owners | folder.class_list.owner_ids
    deeds = []
    uploaders = [owners[submission.id] for submission in submissions if submission.step == step.id]
    if uploaders:
        deeds.append(_deed(folder, "deed.upload", uploaders))

    decisions_by_key = defaultdict(list)
    for decision in decisions:
        if key := _deed_key(decision):
            decisions_by_key[key].append(decision)
    if "deed.export" in decisions_by_key:  # the export's deed already says that marks went out
        decisions_by_key.pop("deed.handed-back", None)
    for key, of_one_kind in decisions_by_key.items():
        student_ids = [student_id for decision in of_one_kind for student_id in _students_in(decision, owners)]
        via = of_one_kind[0].via  # the file or the command by which the first of these decisions came
        deeds.append(_deed(folder, key, student_ids, via))
    return deeds


def _deed_key(decision: AnyDecision) -> str:
    """Return the key of the message that says what a decision did. It is empty for olsgrade's own bookkeeping."""
    # These three decisions are a yes or a no, such as excused or no longer excused. `DEEDS` has the key for a yes.
    match decision:
        case on_roster.Absence(is_zero=False):
            return "deed.absence-withdrawn"
        case on_roster.Excuse(is_excused=False):
            return "deed.excuse-withdrawn"
        case on_exports.RegradeChoice(is_kept=False):
            return "deed.regrade-lowered"
    return DEEDS.get(type(decision), "")


def _students_in(decision: AnyDecision, owners: dict[str, str]) -> list[str]:
    """Return the ids of the students whom a decision is about. `owners` has the student's id for each submission."""
    if isinstance(decision, on_class.Extension | on_roster.Absence | on_roster.Excuse):
        return [decision.student]
    submission_ids = subjects(decision)  # none for a decision about the whole class
    return [owners[submission_id] for submission_id in submission_ids]


def _deed(folder: ResultsFolder, key: str, student_ids: list[str], via: str = "") -> Message:
    """Return the deed with this key, which names the first few students and counts the rest.

    `via` is the file or the command by which the decision came.
    """
    distinct_ids = list(dict.fromkeys(student_ids))
    names: list[Words] = [folder.class_list.label(student_id) for student_id in distinct_ids[:NAMES_SHOWN]]
    if len(distinct_ids) > NAMES_SHOWN:
        names.append(message("list.rest", count=len(distinct_ids) - NAMES_SHOWN))
    return message(key, who=names, via=via)


def _in_words(standing: Standing) -> Message:
    """Return a message for where one student's mark stands, such as "3 so far" or "excused"."""
    return message(STANDINGS[standing.state], points=standing.points)

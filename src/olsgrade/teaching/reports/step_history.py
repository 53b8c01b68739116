"""The steps that were taken in a results folder, each with what it did and the marks that it moved."""

import datetime
from collections import defaultdict
from dataclasses import dataclass

from olsgrade.common.messages import LISTED, Message, listing, message
from olsgrade.results.decisions import on_class, on_exports, on_marks, on_quizzes, on_roster
from olsgrade.results.decisions.log import AnyDecision, subjects
from olsgrade.results.decisions.on_history import GraderVersion, MovedMark, Standing, Step, StepOutcome
from olsgrade.results.storage.folder import ResultsFolder
from olsgrade.teaching.reports.grades_csv import local_time

NAMES_SHOWN = 5
# What a step is said to have done if it has a decision of this kind.
DEEDS: dict[type[AnyDecision], str] = {
    GraderVersion: "deed.regraded",
    on_class.DaysLate: "deed.days-late",
    on_class.Deadline: "deed.deadline",
    on_class.Extension: "deed.extension",
    on_class.Reassignment: "deed.other-id",
    on_class.Removal: "deed.removed",
    on_class.VersionChoice: "deed.version",
    on_exports.ExportFiles: "deed.export",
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
STANDINGS = {
    "final": "standing.final",
    "so-far": "standing.so-far",
    "excused": "standing.excused",
    "none": "standing.none",
}


@dataclass(frozen=True)
class StepReport:
    id: str
    at: datetime.datetime
    by: str
    deeds: list[Message]
    moved: list[MovedMark]
    is_undone: bool

    @property
    def title(self) -> Message:
        return message("history.step", time=local_time(self.at), by=self.by, deeds=self.deeds)

    def marks(self, backwards: bool = False) -> list[Message]:
        """List the marks that the step moved. Backwards, these are the ones that undoing it moves."""
        lines = []
        for mark in self.moved:
            old, new = (mark.after, mark.before) if backwards else (mark.before, mark.after)
            lines.append(message("history.mark", who=mark.who, old=_in_words(old), new=_in_words(new)))
        return listing("history.marks", lines, most=LISTED)


def steps_in(folder: ResultsFolder) -> list[Step]:
    """Return the starts of all steps, the oldest first. Those that were undone are among them."""
    return [decision for decision in folder.log if isinstance(decision, Step)]


def reports(folder: ResultsFolder, steps: list[Step]) -> list[StepReport]:
    """Describe these steps."""
    wanted = {step.id for step in steps}
    entered: dict[str, list[AnyDecision]] = defaultdict(list)
    for decision in folder.log:
        if decision.step in wanted:
            entered[decision.step].append(decision)
    return [_report(folder, step, entered[step.id]) for step in steps]


def _report(folder: ResultsFolder, step: Step, decisions: list[AnyDecision]) -> StepReport:
    filed_under = {submission.id: submission.student for submission in folder.register.submissions}
    owners = filed_under | folder.class_list.owners
    taken_in = [submission.id for submission in folder.register.submissions if submission.step == step.id]
    deeds = [_deed(folder, "deed.upload", [owners[submission] for submission in taken_in])] if taken_in else []
    by_deed = defaultdict(list)
    for decision in decisions:
        by_deed[_deed_key(decision)].append(decision)
    by_deed.pop("", None)
    for key, of_this_deed in by_deed.items():
        students = [student for decision in of_this_deed for student in _students_in(decision, owners)]
        deeds.append(_deed(folder, key, students, of_this_deed[0].via))
    moved = [mark for decision in decisions if isinstance(decision, StepOutcome) for mark in decision.moved]
    return StepReport(step.id, step.at, step.by, deeds or [Message("deed.other")], moved, step.id in folder.undone)


def _deed_key(decision: AnyDecision) -> str:
    """Return the key of the message that says what a decision did. It is empty for our own notes."""
    match decision:
        case on_roster.Absence(is_zero=False):
            return "deed.absence-withdrawn"
        case on_roster.Excuse(is_excused=False):
            return "deed.excuse-withdrawn"
        case on_exports.RegradeChoice(is_kept=False):
            return "deed.regrade-lowered"
    return DEEDS.get(type(decision), "")


def _students_in(decision: AnyDecision, owners: dict[str, str]) -> list[str]:
    """Return the ids of those whom a decision is about."""
    if isinstance(decision, on_class.Extension | on_roster.Absence | on_roster.Excuse):
        return [decision.student]
    return [owners[submission] for submission in subjects(decision)]


def _deed(folder: ResultsFolder, key: str, students: list[str], via: str = "") -> Message:
    """Say what was done, with the first few of those whom it was done to."""
    distinct = list(dict.fromkeys(students))
    names = [folder.class_list.label(student) for student in distinct[:NAMES_SHOWN]]
    rest = [message("list.rest", count=len(distinct) - len(names))] if len(distinct) > len(names) else []
    return message(key, who=[*names, *rest], via=via)


def _in_words(standing: Standing) -> Message:
    return message(STANDINGS[standing.state], points=standing.points)

"""Marks, comments and rubric items that are being gathered, to be entered all at once or not at all."""

import dataclasses
from collections.abc import Iterable
from pathlib import Path

from msgspec.structs import replace

from olsgrade.common.errors import UserError
from olsgrade.common.messages import Message, message
from olsgrade.results.decisions.log import AnyDecision
from olsgrade.results.decisions.on_marks import AnswerDecision, RubricItem
from olsgrade.results.marks import entering
from olsgrade.results.marks.entering import ManualMark, MarkSource
from olsgrade.results.marks.marking_scheme import MarkingScheme
from olsgrade.results.marks.records import Record
from olsgrade.results.marks.scores import QuestionScore, scores
from olsgrade.results.people.student import Student
from olsgrade.results.storage import model_answers
from olsgrade.results.storage.folder import ResultsFolder
from olsgrade.teaching.marking import rubric
from olsgrade.teaching.marking.changes import ItemWording, SetItem, Target


class PendingMarks:
    """It answers as the folder would, if the decisions so far had been entered. The rule is in `marks/entering.py`."""

    def __init__(self, folder: ResultsFolder) -> None:
        self.folder, self.scheme = folder, folder.scheme
        self.decisions: list[AnyDecision] = []
        self._ids: set[str] = set()
        self._on_answers: dict[str, list[AnswerDecision]] = {}  # by student
        self._last_read: Record | None = None

    def enter(self, score: QuestionScore, value: ManualMark | str, author: MarkSource) -> bool:
        """Enter a mark or a comment, and return whether it is news."""
        if isinstance(value, str):
            return self.add(entering.comment(score, value, author))
        if value.ticks is not None:
            self.adopt_rubric(score.question)
        return self.add(entering.mark(score, value, author, self.scheme))

    def item(self, change: SetItem, author: MarkSource) -> bool:
        self.adopt_rubric(change.question)
        new = RubricItem(
            question=change.question, item=change.item, text=change.after.text.strip(), points=change.after.points
        )
        return self.add(entering.item(new, author, self.scheme))

    def add(self, decisions: Iterable[AnyDecision]) -> bool:
        new = [each for each in decisions if not (self.folder.has(each.id) or each.id in self._ids)]
        self.decisions += new
        self._ids.update(each.id for each in new)
        for each in new:
            if isinstance(each, AnswerDecision):
                self._on_answers.setdefault(self.folder.class_list.owners[each.submission], []).append(each)
        if any(isinstance(each, RubricItem) for each in new):
            self.scheme = MarkingScheme([*self.folder.decisions, *self.decisions])
        return bool(new)

    def why_nothing_from(self, path: Path, is_empty: bool) -> list[Message]:
        """Say why a file has given no decision. The list is empty if it has given one."""
        if any(decision.via == path.name for decision in self.decisions):
            return []
        return [message("import.nothing-said" if is_empty else "import.nothing-new", file=path.name)]

    def adopt_rubric(self, question: str) -> None:
        """From its first use, a rubric is the folder's."""
        asked = self.folder.lesson.questions.get(question)
        if not (asked and asked.kind.is_by_hand):
            raise UserError(f"There is no written question {question!r}.")
        if not self.scheme.items(question):
            self.add(rubric.from_solution(question, model_answers.stored_in(self.folder)[question]))

    def student(self, submission: str) -> Student:
        if submission not in self.folder.class_list.owners:
            raise UserError("It is about an answer that this results folder does not have.")
        student = self.folder.class_list.owner(submission)
        return dataclasses.replace(student, decisions=[*student.decisions, *self._on_answers.get(student.id, [])])

    def score(self, question: str, target: Target) -> QuestionScore:
        """Of the version that the marker saw, which need not be the one that counts now."""
        if question not in self.folder.lesson.points:
            raise UserError(f"There is no question {question!r}.")
        student, maxima = self.student(target.submission), {question: self.folder.lesson.points[question]}
        if self._last_read is None or self._last_read.submission != target.submission:
            self._last_read = self.folder.record_or_blank(self.folder.class_list.submissions[target.submission])
        score = scores(maxima, self.scheme, student, self._last_read)[question]
        return score if score.answer else replace(score, answer=target.answer)


def wording(item: RubricItem) -> ItemWording:
    return ItemWording(item.text, item.points) if item.text else ItemWording()

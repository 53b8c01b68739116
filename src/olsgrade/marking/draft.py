"""Decisions that are being gathered, to be entered all at once or not at all."""

import dataclasses

from msgspec.structs import replace

from olsgrade.decisions.log import AnyDecision
from olsgrade.decisions.on_marks import Item, Mark, OnAnswer
from olsgrade.errors import UserError
from olsgrade.marking import rubric
from olsgrade.marking.changes import Given, SetItem, Target, Wording
from olsgrade.marks.scheme import Scheme
from olsgrade.marks.scores import Score, scores
from olsgrade.people.roll import Student
from olsgrade.results import model_answers
from olsgrade.results.folder import Folder


class Draft:
    """It answers as the folder would, if the decisions so far had been entered."""

    def __init__(self, folder: Folder) -> None:
        self.folder, self.scheme = folder, folder.scheme
        self.decisions: list[AnyDecision] = []
        self._tokens = {each.token for each in folder.decisions}
        self._on_answers: dict[str, list[OnAnswer]] = {}  # by student

    def has(self, token: str) -> bool:
        return token in self._tokens

    def add(self, *decisions: AnyDecision) -> None:
        self.decisions += decisions
        self._tokens.update(each.token for each in decisions)
        for each in decisions:
            if isinstance(each, OnAnswer):
                self._on_answers.setdefault(self.folder.roll.owners[each.submission], []).append(each)
        if any(isinstance(each, Item) for each in decisions):
            self.scheme = Scheme([*self.folder.decisions, *self.decisions])

    def student(self, submission: str) -> Student:
        roll = self.folder.roll
        if submission not in roll.owners:
            raise UserError("It is about an answer that this results folder does not have.")
        student = roll.everyone[roll.owners[submission]]
        return dataclasses.replace(student, decisions=[*student.decisions, *self._on_answers.get(student.id, [])])

    def score(self, question: str, target: Target) -> Score:
        """Of the version that the marker saw, which need not be the one that counts now."""
        out_of, student = self._out_of(question), self.student(target.submission)
        record = self.folder.record(next(each for each in student.history if each.id == target.submission))
        if record is None:
            return Score(question, target.submission, target.answer, out_of, None)
        return scores({question: out_of}, self.scheme, student, record)[question]

    def mark(self, score: Score, given: Given, via: str) -> Mark:
        if given.ticks is None:
            if given.points is not None and not 0 <= given.points <= score.out_of:
                raise UserError(f"The points for {score.question} must be from 0 to {score.out_of:g}.")
            points = given.points
        elif set(given.ticks) <= self.items(score.question).keys():
            points = self.scheme.worth(score.question, given.ticks, given.adjustment, score.out_of)
        else:
            raise UserError(f"It ticks an item that the rubric of {score.question} does not have.")
        mark = score.marked(points, via, score.mark.extra if score.mark and not score.is_stale else None)
        if given.ticks is None:
            return replace(mark, ticks=None, adjustment=0)
        return replace(mark, ticks=tuple(sorted(set(given.ticks))), adjustment=given.adjustment)

    def item(self, change: SetItem, via: str) -> Item:
        text, points = change.after.text.strip(), change.after.points
        return Item(question=change.question, id=change.item, text=text, points=points, via=via)

    def wording(self, question: str, item: str) -> Wording:
        found = self.items(question).get(item)
        return Wording(found.text, found.points) if found and found.text else Wording()

    def items(self, question: str) -> dict[str, Item]:
        """Asking for them is a use of the rubric, which makes it the folder's."""
        if question not in self.folder.lesson.written:
            raise UserError(f"There is no written question {question!r}.")
        if not self.scheme.items(question):
            self.add(*rubric.adoption(self.scheme, question, model_answers.of(self.folder)[question]))
        return self.scheme.items(question)

    def _out_of(self, question: str) -> float:
        if question not in self.folder.lesson.points:
            raise UserError(f"There is no question {question!r}.")
        return self.folder.lesson.points[question]

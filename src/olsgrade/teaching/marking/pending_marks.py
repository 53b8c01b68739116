"""Gathers marks, comments and rubric items, so that they can be entered in a results folder all at once or not at all.

A folder stores each of them as a decision. Whether a new one counts is up to `results/marks/entering.py`, by the rules
under "Which mark counts" in docs/people.md. A `MarkSource` says who gave it, when, and what they had seen. A
`QuestionScore` is where one question of one student stands, with its automatic points and all marks on it.
"""

import dataclasses
from collections import defaultdict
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
from olsgrade.teaching.marking.changes import SetItem, Target


class PendingMarks:
    """Decisions that are not yet in the folder, and a view of the folder as it would be with them.

    Nothing is written here. The caller passes `decisions` to the folder once all of them have been accepted.
    """

    def __init__(self, folder: ResultsFolder) -> None:
        self.folder = folder
        self.scheme = folder.marking_scheme  # the class's rubrics and shares, with the pending rubric items
        self.decisions: list[AnyDecision] = []
        self._ids: set[str] = set()
        self._by_student: dict[str, list[AnswerDecision]] = defaultdict(list)  # the pending marks and comments
        self._last_record: Record | None = None

    def enter(self, score: QuestionScore, value: ManualMark | str, source: MarkSource) -> bool:
        """Add a mark, or a comment if `value` is a text, to the answer that `score` is about.

        Return False if the rules pass it over, as when a marker sends the same file again.
        """
        if isinstance(value, str):
            return self.add(entering.comment(score, value, source))
        if value.ticks is not None:  # the mark ticks items of the rubric
            self.adopt_rubric(score.question)
        return self.add(entering.mark(score, value, source, self.scheme))

    def enter_item(self, change: SetItem, source: MarkSource) -> bool:
        """Add a change to a rubric item. Return False if the rules pass it over, as for a repeat."""
        self.adopt_rubric(change.question)
        item = RubricItem(
            question=change.question, item_id=change.item, text=change.after.text.strip(), points=change.after.points
        )
        return self.add(entering.item(item, source, self.scheme))

    def add(self, decisions: Iterable[AnyDecision]) -> bool:
        """Add the decisions whose ids are neither in the folder nor pending, and return whether there were any."""
        new = [
            decision
            for decision in decisions
            if not self.folder.is_in_force(decision.id) and decision.id not in self._ids
        ]
        for decision in new:
            self.decisions.append(decision)
            self._ids.add(decision.id)
            if isinstance(decision, AnswerDecision):  # a mark or a comment
                student_id = self.folder.class_list.owner_ids[decision.submission]
                self._by_student[student_id].append(decision)
        if any(isinstance(decision, RubricItem) for decision in new):  # later marks must see the changed rubric
            self.scheme = MarkingScheme([*self.folder.decisions, *self.decisions])
        return bool(new)

    def why_nothing_from(self, path: Path, is_empty: bool) -> list[Message]:
        """Say why an imported file gave no decision: it is empty, or has nothing new. Say nothing if it gave one."""
        if any(decision.via == path.name for decision in self.decisions):  # `via` is where a decision came from
            return []
        return [message("import.nothing-said" if is_empty else "import.nothing-new", file=path.name)]

    def adopt_rubric(self, question: str) -> None:
        """Copy a written question's rubric from the solution, unless the class has its own rubric for it already.

        From then on, a change to the solution no longer changes the rubric, so the markers' ticks keep their meaning.
        """
        in_lesson = self.folder.lesson.questions.get(question)
        if in_lesson is None or not in_lesson.kind.is_by_hand:
            raise UserError(f"There is no written question {question!r}.")
        has_rubric = bool(self.scheme.items_with_removed(question))  # even if all its items were removed since
        if not has_rubric:
            model_answer = model_answers.stored_in(self.folder)[question]
            self.add(rubric.from_solution(question, model_answer))

    def student(self, submission: str) -> Student:
        """Return the student whose submission has this id, with their pending marks and comments added."""
        if submission not in self.folder.class_list.owner_ids:
            raise UserError("It is about an answer that this results folder does not have.")
        student = self.folder.class_list.owner(submission)
        return dataclasses.replace(student, decisions=student.decisions + self._by_student[student.id])

    def record(self, submission: str) -> Record:
        """Return what the grader found in the submission with this id. The record last asked for is cached."""
        if self._last_record is None or self._last_record.submission != submission:
            self._last_record = self.folder.record_or_blank(self.folder.class_list.submissions[submission])
        return self._last_record

    def score(self, question: str, target: Target) -> QuestionScore:
        """Return the points, marks and comments on one question of one submission, including the pending ones.

        `target` has the id of the submission that the marker saw, which need not be the student's latest, and a digest
        (a hash) of the answer in it. That digest is used only if the folder has none, as when its record is lost.
        """
        maxima = self.folder.lesson.points
        if question not in maxima:
            raise UserError(f"There is no question {question!r}.")
        student = self.student(target.submission)
        record = self.record(target.submission)
        only_this_question = {question: maxima[question]}  # `scores` works out each question that it is given
        score = scores(only_this_question, self.scheme, student, record)[question]
        return score if score.answer_digest else replace(score, answer_digest=target.answer)

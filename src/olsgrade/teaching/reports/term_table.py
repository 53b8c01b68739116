"""One table over the assignments of a term, with a row for each student."""

import functools
import re
from typing import NamedTuple

from olsgrade.common.errors import UserError
from olsgrade.common.messages import Message, Words, listing, message
from olsgrade.common.rounding import rounded
from olsgrade.common.tables import as_text
from olsgrade.results.decisions.on_quizzes import PageOwner
from olsgrade.results.decisions.on_roster import PLAIN
from olsgrade.results.marks.outgoing_marks import NOTHING, OutgoingMark
from olsgrade.results.marks.term_mark import TermSettings
from olsgrade.results.people import ids
from olsgrade.results.storage.folder import ResultsFolder
from olsgrade.teaching.quiz.quiz_marks import ABSENT, Quizzes
from olsgrade.teaching.reports.grades_csv import line, number
from olsgrade.teaching.reports.term_entries import COLUMNS, IS_EXCUSED, TermEntry, entry_for, joined

NOT_THERE = OutgoingMark(None, Message("outcome.not-there"))
TOOK_NO_PART = (NOTHING, NOT_THERE.reason, ABSENT.reason)  # so a resit's mark counts by itself
HEADER = re.compile(rb"student,name,.*,total,max_total,(mark,(mark_resit,)?)?notes\r\n")  # as any release wrote it


class TermRow(NamedTuple):
    person: TermEntry
    points: dict[str, float | None]  # by column, resits included
    mark: float | None  # after the first exam period
    mark_resit: float | None  # after the second. None too for a student who resat nothing
    has_resat: bool
    notes: list[Message]


class Term:
    """The marks of several results folders. Each assignment, quiz and resit is a column."""

    def __init__(self, folders: list[ResultsFolder]) -> None:
        self.maxima: dict[str, float] = {}  # by column
        self.resits: dict[str, str] = {}  # for the column of a resit, that of the first period
        self.under_old_rule: set[str] = set()  # the resits of quizzes that an earlier release always let count
        self.without_first: set[str] = set()  # the quizzes of the second period that have none in the first
        self._entries: list[TermEntry] = []  # one for each student in each folder
        for folder in sorted(folders, key=lambda folder: folder.is_resit):
            self._add(folder)

    @property
    def assignments(self) -> list[str]:
        """The columns that have a weight, which are those of the first period."""
        return [column for column in self.maxima if column not in self.resits]

    @functools.cached_property
    def people(self) -> list[TermEntry]:
        return sorted(joined(self._entries), key=lambda person: ids.natural_order(person.student))

    def lacks_resit_rule(self, settings: TermSettings) -> bool:
        """Tell whether the instructor must first choose the higher mark or the last, since an upgrade changed it."""
        return bool(self.under_old_rule) and settings.is_last_counted is None

    def rows(self, settings: TermSettings) -> list[TermRow]:
        return [self._row(person, settings) for person in self.people]

    def as_csv(self, rows: list[TermRow]) -> bytes:
        kinds = [kind for kind in COLUMNS if any(kind in row.person.ids for row in rows)]
        marks = ["mark", "mark_resit"] if self.resits else ["mark"]
        header = line(["student", "name", *kinds, *self.maxima, "total", "max_total", *marks, "notes"])
        return "".join([header, *(self._line(row, kinds) for row in rows)]).encode()

    def summary(self, settings: TermSettings) -> list[Message]:
        """Say how the mark was worked out, and who lacks one."""
        gaps = [
            message("term.gap", who=person.label, assignment=column, reason=mark.reason)
            for person in self.people
            for column, mark in self._marks(person).items()
            if mark.points is None and not mark.is_exempt
        ]
        weights = (f"{name} {settings.weight(name):g}" for name in self.assignments)
        about_resits = Message("term.last-counts") if settings.is_last_counted else Message("term.higher-counts")
        return [
            message("term.size", students=len(self.people), assignments=self.maxima),
            message("term.weighing", out_of=settings.out_of, weights=weights, dropped=settings.drop_lowest),
            *([about_resits] if self.resits else []),
            *listing("term.without-first", sorted(self.without_first)),
            *listing("term.gaps", gaps),
            *listing("term.not-joined", (person.label for person in self.people if not person.ids)),
        ]

    def _add(self, folder: ResultsFolder) -> None:
        """Add a folder's marks. An assignment may have one for each section. A resit's are of those who resat."""
        column, maximum = folder.title, sum(folder.lesson.points.values())
        if self.maxima.setdefault(column, maximum) != maximum:
            raise UserError(f"{folder.path} has another maximum for {column} than an earlier folder. Count only one.")
        if folder.is_resit:
            if folder.register.assignment not in self.maxima:
                raise UserError(f"{folder.path} is a resit. The folder of the first period must count too.")
            self.resits[column] = folder.register.assignment
        class_list, quizzes = folder.class_list, Quizzes(folder)
        finals = {final.student.id: final for final in folder.finals}
        for person in quizzes.people.all:
            entry = entry_for(column, class_list, finals, person)
            if folder.is_resit and person.enrolment and not person.enrolment.has_handed_in:
                entry.marks.clear()  # they may still have sat its quiz
            self._add_entry(entry, person.owner, folder, quizzes)
        for student, is_excused in class_list.excused.items():
            if is_excused and student not in finals and not folder.is_resit:
                entry = TermEntry(student, "", {PLAIN: student}, {column: IS_EXCUSED})
                self._add_entry(entry, PageOwner(student), folder, quizzes)

    def _add_entry(self, entry: TermEntry, owner: PageOwner, folder: ResultsFolder, quizzes: Quizzes) -> None:
        """Add one person's mark in a folder, with their marks on its quiz and that quiz's resits."""
        person, first_quiz = quizzes.people.owning(owner), f"{folder.register.assignment}-quiz"
        for quiz in range(quizzes.count) if quizzes.is_sat else ():
            column = quizzes.name_of(quiz)
            mark = quizzes.outcome(person, quiz) if person else IS_EXCUSED
            if column != first_quiz:
                if mark == ABSENT or mark.is_exempt:
                    continue
                if first_quiz not in self.maxima:
                    self.without_first.add(column)
                    continue
                self.resits[column] = first_quiz
            if quiz in quizzes.under_old_rule:
                self.under_old_rule.add(column)
            maximum = self.maxima.setdefault(column, quizzes.maximum)  # another section may have dropped more
            entry.marks[column] = mark.scaled(maximum / quizzes.maximum)
        if entry.marks:
            self._entries.append(entry)

    def _marks(self, person: TermEntry) -> dict[str, OutgoingMark]:
        """Return the person's mark for each assignment, and for each resit that they took."""
        first_period = {name: person.marks.get(name, NOT_THERE) for name in self.assignments}
        resat = {column: person.marks[column] for column in self.resits if column in person.marks}
        return first_period | {column: mark for column, mark in resat.items() if not mark.is_exempt}

    def _row(self, person: TermEntry, settings: TermSettings) -> TermRow:
        """Work out one student's marks, after the first period and after their resits."""
        marks = self._marks(person)
        points = {column: None if mark.points is None else rounded(mark.points) for column, mark in marks.items()}
        shares = {column: earned and earned / self.maxima[column] for column, earned in points.items()}
        first_period = {name: shares[name] for name in self.assignments if not marks[name].is_exempt}
        first = settings.mark(first_period)
        reasons: list[tuple[str, Words]] = [(column, mark.reason) for column, mark in marks.items() if mark.reason]
        reasons += [(name, Message("term.dropped")) for name in first.dropped]

        after_resits = {}
        for name in {self.resits[column] for column in marks if column in self.resits}:
            took_part = not marks[name].is_exempt and marks[name].reason not in TOOK_NO_PART
            attempts = [shares[name]] if took_part else []
            resat = [column for column in marks if self.resits.get(column) == name]
            attempts += [shares[column] for column in sorted(resat, key=ids.natural_order)]
            after_resits[name] = _share_that_counts(attempts, settings)
        second = settings.mark(first_period | after_resits).mark if after_resits else None

        notes = [message("list.because", who=column, reason=reason) for column, reason in reasons]
        in_every_column = {column: points.get(column) for column in self.maxima}
        return TermRow(person, in_every_column, first.mark, second, bool(after_resits), notes)

    def _line(self, row: TermRow, kinds: list[str]) -> str:
        first_period = [row.points[name] for name in self.assignments]
        total = None if None in first_period else sum(filter(None, first_period))
        max_total = sum(self.maxima[name] for name in self.assignments)
        who = [row.person.student, row.person.name, *(row.person.ids.get(kind, "") for kind in kinds)]
        numbers = [*row.points.values(), total, max_total, row.mark, *([row.mark_resit] if self.resits else [])]
        return line([*map(as_text, who), *map(number, numbers), as_text(" | ".join(map(str, row.notes)))])


def _share_that_counts(attempts: list[float | None], settings: TermSettings) -> float | None:
    """Return the last share or the highest. The highest is not known while any attempt has no mark yet."""
    if settings.is_last_counted:
        return attempts[-1]
    known = [share for share in attempts if share is not None]
    return max(known) if len(known) == len(attempts) else None

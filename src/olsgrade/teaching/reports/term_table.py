"""The term's table, with a row for each student. The rules are in `docs/term.md`.

Each assignment, quiz and resit is a column. A resit is a second chance, in a later exam period, at an assignment or a
quiz of the first period. A share is a student's points in a column, divided by that column's maximum. `TermSettings`
turns the shares into the term's mark. An `OutgoingMark` is one student's mark in one column: it has `points`, or else a
`reason` why there are none. It `is_exempt` if the student is excused.
"""

import functools
import re
from typing import NamedTuple

from olsgrade.common.errors import UserError
from olsgrade.common.messages import Message, listing, message
from olsgrade.common.rounding import rounded
from olsgrade.common.tables import as_text
from olsgrade.results.decisions.on_quizzes import PageOwner
from olsgrade.results.decisions.on_roster import PLAIN
from olsgrade.results.marks.final_mark import FinalMark
from olsgrade.results.marks.outgoing_marks import NOTHING, OutgoingMark
from olsgrade.results.marks.term_mark import TermSettings
from olsgrade.results.people import ids
from olsgrade.results.storage.folder import ResultsFolder
from olsgrade.teaching.quiz.quiz_marks import ABSENT, Quizzes
from olsgrade.teaching.reports.grades_csv import csv_line, number
from olsgrade.teaching.reports.term_entries import EXCUSED_MARK, SHOWN_ID_KINDS, TermEntry, entry_for, join_by_ids

NOT_THERE = OutgoingMark(None, Message("outcome.not-there"))  # for a student whom an assignment's folder lacks
TOOK_NO_PART = (NOTHING, NOT_THERE.reason, ABSENT.reason)  # the reasons for no mark that say that a student was absent
HEADER = re.compile(rb"student,name,.*,total,max_total,(mark,(mark_resit,)?)?notes\r\n")  # as any release wrote it


class TermRow(NamedTuple):
    """One student's row of the table. None stands for a mark that they do not have."""

    person: TermEntry
    points: dict[str, float | None]  # by column, resits included
    mark: float | None  # the term's mark after the first exam period
    mark_resit: float | None  # the term's mark after the resits. None too for a student who resat nothing
    has_resat: bool
    notes: list[Message]


class Term:
    """The marks of the results folders that count for the term."""

    def __init__(self, folders: list[ResultsFolder]) -> None:
        self.folders = folders
        self.maxima: dict[str, float] = {}  # by column
        self.resits: dict[str, str] = {}  # for the column of a resit, the column of the first period
        self.under_old_rule: set[str] = set()  # the resits of quizzes that an earlier release always let count
        self.without_first: set[str] = set()  # the quizzes of the second period that have none in the first
        self._entries: list[TermEntry] = []  # one for each person in each folder
        for folder in sorted(folders, key=lambda folder: folder.is_resit):  # the resits come last
            self._add_folder(folder)

    @property
    def assignments(self) -> list[str]:
        """The columns that have a weight: the assignments and quizzes of the first period."""
        return [column for column in self.maxima if column not in self.resits]

    @functools.cached_property
    def people(self) -> list[TermEntry]:
        """One entry for each person, with their marks from all the folders, in the order of their ids."""
        return sorted(join_by_ids(self._entries), key=lambda person: ids.natural_order(person.student))

    def lacks_resit_rule(self, settings: TermSettings) -> bool:
        """Tell whether the instructor must still choose between the higher and the last mark after a resit.

        By default the higher mark counts, but an older olsgrade always counted the last mark on a quiz. If it made one
        of the term's resits, the default could change marks unnoticed, so the instructor must choose.
        `settings.is_last_counted` is None until they have chosen.
        """
        return bool(self.under_old_rule) and settings.is_last_counted is None

    def rows(self, settings: TermSettings) -> list[TermRow]:
        return [self._row(person, settings) for person in self.people]

    def finals_behind_mark(self, person: TermEntry, settings: TermSettings, after_resits: bool) -> list[FinalMark]:
        """Return the final marks on homework from which the person's mark for the term is worked out.

        An assignment with the weight 0 is left out. One that is dropped as the student's lowest is included. Resits are
        included only with `after_resits`.
        """
        finals = []
        for column, mark in self._marks_of(person).items():
            if column in self.resits and not after_resits:
                continue
            assignment = self.resits.get(column, column)  # a resit has the weight of the assignment that it repeats
            is_counted = mark.points is not None and settings.weight(assignment) > 0
            if mark.final and is_counted:  # a quiz has no `final`, and nor has a 0 for handing in nothing
                finals.append(mark.final)
        return finals

    def as_csv(self, rows: list[TermRow]) -> bytes:
        """Return the table as a CSV file. A kind of id, such as the username, gets a column if any student has one."""
        id_kinds = [kind for kind in SHOWN_ID_KINDS if any(kind in row.person.ids for row in rows)]
        mark_columns = ["mark", "mark_resit"] if self.resits else ["mark"]
        header = csv_line(["student", "name", *id_kinds, *self.maxima, "total", "max_total", *mark_columns, "notes"])
        lines = [self._csv_row(row, id_kinds) for row in rows]
        return "".join([header, *lines]).encode()

    def summary(self, settings: TermSettings) -> list[Message]:
        """Return messages on how the mark was worked out, who lacks a mark, and who cannot be traced across folders."""
        gaps = []
        for person in self.people:
            for column, mark in self._marks_of(person).items():
                if mark.points is None and not mark.is_exempt:
                    gaps.append(message("term.gap", who=person.label, assignment=column, reason=mark.reason))
        weights = (f"{name} {settings.weight(name):g}" for name in self.assignments)
        about_resits = Message("term.last-counts" if settings.is_last_counted else "term.higher-counts")
        return [
            message("term.size", students=len(self.people), assignments=self.maxima),
            message("term.weighing", out_of=settings.out_of, weights=weights, dropped=settings.drop_lowest),
            *([about_resits] if self.resits else []),
            *listing("term.without-first", sorted(self.without_first)),
            *listing("term.gaps", gaps),
            # Without an id that lasts through the term, a person's marks in different folders cannot be joined.
            *listing("term.not-joined", (person.label for person in self.people if not person.ids)),
        ]

    def _add_folder(self, folder: ResultsFolder) -> None:
        """Add a folder's column, and an entry for each person in the folder.

        An assignment may have a folder for each section of the class, and those share a column. A resit has marks only
        for those who resat. Add a resit after all the other folders, since it needs its assignment's column.
        """
        column = folder.standard_name  # such as `hw` or `hw-resit`. `folder.register.assignment` is `hw` for both
        maximum = sum(folder.lesson.points.values())
        first_maximum = self.maxima.setdefault(column, maximum)
        if first_maximum != maximum:
            raise UserError(f"{folder.path} has another maximum for {column} than an earlier folder. Count only one.")
        if folder.is_resit:
            if folder.register.assignment not in self.maxima:
                raise UserError(f"{folder.path} is a resit. The folder of the first period must count too.")
            self.resits[column] = folder.register.assignment

        quizzes = Quizzes(folder)
        finals = {final.student.id: final for final in folder.final_marks}
        for person in quizzes.people.all:  # everyone on the roster or with work, whether or not there is a quiz
            entry = entry_for(column, folder.class_list, finals, person)  # their ids, and their mark in this column
            stayed_away = person.enrolment and not person.enrolment.has_handed_in  # on the roster, without work
            if folder.is_resit and stayed_away:
                entry.marks.clear()  # the entry itself is still needed, since they may have sat the resit's quiz
            self._add_entry(entry, person.page_owner, folder, quizzes)

        # The loop above misses an excused student who has neither work nor a row on the roster. A `PLAIN` id is one
        # that was typed, and may be of any kind.
        for student_id, is_excused in folder.class_list.excused_off_roster.items():
            has_work = student_id in finals
            if is_excused and not has_work and not folder.is_resit:
                entry = TermEntry(student_id, name="", ids={PLAIN: student_id}, marks={column: EXCUSED_MARK})
                self._add_entry(entry, PageOwner(student_id), folder, quizzes)

    def _add_entry(self, entry: TermEntry, owner: PageOwner, folder: ResultsFolder, quizzes: Quizzes) -> None:
        """Add a person's marks on the folder's quizzes to their entry, and keep the entry if it then has any mark.

        This also adds the quizzes' columns to the term. `owner` has the ids by which the quizzes know this person.

        For an assignment `hw`, the column `hw-quiz` is the first sitting. Every other quiz, such as `hw-quiz-resit` or
        `hw-resit-quiz`, is a resit of `hw-quiz`. The entry gets a mark for a resit only if the person sat that resit.
        """
        # `person` is None for an excused student who has neither work nor a row on the roster.
        person = quizzes.people.with_page_owner(owner)
        first_quiz_column = f"{folder.register.assignment}-quiz"
        quiz_count = quizzes.count if quizzes.has_answers else 0  # the quizzes have no column until answers are entered
        for quiz in range(quiz_count):
            column = quizzes.name_of(quiz)
            mark = quizzes.mark_of(person, quiz) if person else EXCUSED_MARK
            is_resit = column != first_quiz_column
            if is_resit:
                if mark == ABSENT or mark.is_exempt:  # they did not sit it
                    continue
                if first_quiz_column not in self.maxima:  # the first period had no quiz, so there is nothing to resit
                    self.without_first.add(column)
                    continue
                self.resits[column] = first_quiz_column
            if quiz in quizzes.under_old_rule:  # an older olsgrade made this resit, which `lacks_resit_rule` must know
                self.under_old_rule.add(column)
            # The first folder sets the column's maximum. Another section's folder may have dropped more or fewer of the
            # quiz's questions, so its marks are scaled to that maximum.
            maximum = self.maxima.setdefault(column, quizzes.maximum)
            entry.marks[column] = mark.scaled(maximum / quizzes.maximum)
        if entry.marks:
            self._entries.append(entry)

    def _marks_of(self, person: TermEntry) -> dict[str, OutgoingMark]:
        """Return the person's marks by column: one for every assignment, and one for each resit that they took."""
        marks = {name: person.marks.get(name, NOT_THERE) for name in self.assignments}
        for column in self.resits:
            mark = person.marks.get(column)
            if mark and not mark.is_exempt:
                marks[column] = mark
        return marks

    def _row(self, person: TermEntry, settings: TermSettings) -> TermRow:
        """Work out one student's row, with the term's mark after the first period and after their resits.

        The shares are taken from the rounded points, as the table shows them. An assignment from which the student is
        excused does not count for the mark.
        """
        marks = self._marks_of(person)
        points: dict[str, float | None] = dict.fromkeys(self.maxima)
        shares: dict[str, float | None] = dict.fromkeys(self.maxima)
        for column, mark in marks.items():
            if mark.points is not None:
                earned = rounded(mark.points)
                points[column] = earned
                shares[column] = earned / self.maxima[column] if earned else 0  # the maximum may be 0 too

        first_shares = {name: shares[name] for name in self.assignments if not marks[name].is_exempt}
        first_period = settings.mark(first_shares)  # it has the `mark`, and the assignments that were `dropped`
        resat_shares = self._shares_after_resits(marks, shares, settings)  # empty if they resat nothing
        has_resat = bool(resat_shares)
        mark_resit = settings.mark(first_shares | resat_shares).mark if has_resat else None

        reasons = [(column, mark.reason) for column, mark in marks.items() if mark.reason]
        reasons += [(name, Message("term.dropped")) for name in first_period.dropped]
        notes = [message("list.because", who=column, reason=reason) for column, reason in reasons]
        return TermRow(person, points, first_period.mark, mark_resit, has_resat, notes)

    def _shares_after_resits(
        self, marks: dict[str, OutgoingMark], shares: dict[str, float | None], settings: TermSettings
    ) -> dict[str, float | None]:
        """Return the share that counts for each assignment that a student resat.

        `marks` and `shares` are that student's, by column. The share that counts is chosen from the student's attempts:
        the first period's share, and then each resit's. The first period's share is left out if the student was absent
        or excused.
        """
        resits_taken = sorted(marks.keys() & self.resits, key=ids.natural_order)  # so `-resit-2` follows `-resit`
        attempts: dict[str, list[float | None]] = {}  # the shares by assignment, oldest first
        for column in resits_taken:
            name = self.resits[column]  # the assignment that this resit repeats
            if name not in attempts:
                took_part = not marks[name].is_exempt and marks[name].reason not in TOOK_NO_PART
                attempts[name] = [shares[name]] if took_part else []
            attempts[name].append(shares[column])
        return {name: _share_that_counts(attempts[name], settings) for name in attempts}

    def _csv_row(self, row: TermRow, id_kinds: list[str]) -> str:
        """Return one student's line of the CSV file. The total is empty if any assignment lacks points."""
        person = row.person
        first_period = [row.points[name] for name in self.assignments]
        total = None if None in first_period else sum(filter(None, first_period))  # `filter` is for the type checker
        max_total = sum(self.maxima[name] for name in self.assignments)
        id_cells = [person.student, person.name, *(person.ids.get(kind, "") for kind in id_kinds)]
        numbers = [*row.points.values(), total, max_total, row.mark]
        if self.resits:
            numbers.append(row.mark_resit)
        notes = " | ".join(map(str, row.notes))
        return csv_line([*map(as_text, id_cells), *map(number, numbers), as_text(notes)])


def _share_that_counts(attempts: list[float | None], settings: TermSettings) -> float | None:
    """Return the share of the last attempt or the highest, as the settings say.

    None stands for an attempt that has no mark yet. The highest is not known while there is such an attempt.
    """
    if settings.is_last_counted:
        return attempts[-1]
    known = [share for share in attempts if share is not None]
    return max(known) if len(known) == len(attempts) else None

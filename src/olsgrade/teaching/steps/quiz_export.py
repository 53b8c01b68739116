"""Exports the marks of a quiz, or of one of its resits, to a grade sheet of the LMS.

The parameter `quiz` is a number: 0 is the first quiz, 1 its first resit, and so on. The rules are those for homework,
in `docs/lms.md`.
"""

import functools
import itertools
from pathlib import Path
from typing import NamedTuple

from olsgrade.common import files
from olsgrade.common.errors import UserError
from olsgrade.common.messages import Message, listing, message, worded
from olsgrade.results.decisions.on_exports import ExportFiles, SheetExport
from olsgrade.results.decisions.on_roster import RosterRow
from olsgrade.results.marks.export_history import ExportHistory
from olsgrade.results.people.persons import Person
from olsgrade.results.storage import translations
from olsgrade.results.storage.folder import ResultsFolder
from olsgrade.teaching.quiz.quiz_marks import ABSENT, Quizzes
from olsgrade.teaching.steps import downloads, own_output, sheet_filler, stored_sheets
from olsgrade.teaching.steps.export import ExportOptions, grade_sheet
from olsgrade.teaching.steps.session import ResultsSession
from olsgrade.teaching.steps.sheet_filler import MarksToSend, RowMark, SheetFiller


class QuizExport(NamedTuple):
    """One export of a quiz, as the folder's log has it."""

    quiz: int
    row_ids: set[str]  # of the sheet's rows that it was about
    written: ExportFiles  # the filled sheet, or no file if there was no row to send
    given_name: str = ""  # of the sheet that the instructor gave

    def is_replaced_by(self, quiz: int, row_ids: set[str]) -> bool:
        """Tell whether a later export of this quiz and these rows replaces this one. Another section's does not."""
        is_of_another_section = self.row_ids and self.row_ids.isdisjoint(row_ids)
        return quiz == self.quiz and not is_of_another_section

    def is_up_to_date(self, quizzes: Quizzes) -> bool:
        """Tell whether the marks of the export's quiz are all as they were then."""
        return self.written.marks_digest == _marks_digest(quizzes, self.quiz)


def export(session: ResultsSession, path: Path, choices: ExportOptions, quiz: int = 0) -> list[Message]:
    """Fill in the grade sheet at `path` with the quiz's marks, and return what to tell the instructor.

    Unlike the homework's sheet, this one is not added to the roster, since the quiz has its own column or assignment in
    the LMS. The export is noted in the folder's log, and any filled sheet that it replaces is moved away.
    """
    with session.changing() as folder:
        sheet = grade_sheet(folder, path)
        quizzes = quizzes_including(folder, quiz)
        sheet_filler.refuse_worksheet_of(folder, sheet)  # raises an error if this is Moodle's sheet for the homework
        sheet_note = stored_sheets.describe(path, choices.column, choices.maximum)
        filler = SheetFiller(sheet, sheet_note, _marks_to_send(folder, quizzes, quiz))  # decides which rows to send

        # `with_row_ids` gives the person who has a row's ids, or None for a stranger.
        in_the_sheet = {quizzes.people.with_row_ids(row.roster_row.ids) for row in filler.rows}
        with_mark = [person for person in quizzes.people.all if quizzes.mark_of(person, quiz).points is not None]
        if in_the_sheet.isdisjoint(with_mark):
            raise UserError(
                f"No student in {path} has a mark for the quiz. Check the sheet, and that it has their ids."
            )

        grades_sent = filler.decision()
        replaced_sheets, kept_sheets = _earlier_sheets(folder, quizzes, quiz, _row_ids(grades_sent))
        downloads.move_to_outdated(replaced_sheets)
        target = downloads.unused_path(folder.path / "export" / f"{downloads.QUIZ_PREFIX}{path.name}", kept_sheets)
        upload_instructions = filler.write(target, folder.class_list.deadline.known_zone)
        written = [target] if filler.filled else []  # no sheet is written if no row is to be sent
        files_written = ExportFiles(
            marks_digest=_marks_digest(quizzes, quiz),
            files=[file.name for file in written],
            upload_instructions=upload_instructions,
            is_of_quiz=True,
            sheets=tuple(map(own_output.sheet_digest, written)),
        )
        folder.decide([grades_sent, files_written])  # adds both to the folder's log
        not_in_the_sheet = (person.label for person in with_mark if person not in in_the_sheet)
        warnings = [*listing("quiz.not-in-sheet", not_in_the_sheet), *out_of_date_warning(folder, quizzes)]
        return [*filler.report(), *warnings, *upload_instructions]


def quizzes_including(folder: ResultsFolder, quiz: int) -> Quizzes:
    """Return the folder's quizzes. Raise an error if the pages of the one with this number have not been made."""
    quizzes = Quizzes(folder)
    if quiz >= quizzes.count:
        raise UserError(f"{folder.path} has no such quiz yet. Make its pages first.")
    return quizzes


def exports_in_force(folder: ResultsFolder, quizzes: Quizzes) -> list[QuizExport]:
    """Return the last export of each quiz for each section of the class, oldest first."""
    quiz_by_name = {quizzes.name_of(quiz): quiz for quiz in range(quizzes.count)}
    exports: list[QuizExport] = []
    for sent, written in itertools.pairwise(folder.decisions):  # an export adds these two to the log, in this order
        if not (isinstance(written, ExportFiles) and written.is_of_quiz):
            continue
        if isinstance(sent, SheetExport) and sent.subject in quiz_by_name:
            latest = QuizExport(quiz_by_name[sent.subject], _row_ids(sent), written, given_name=sent.via)
        else:  # format 3 exported only the first quiz, and did not note the rows
            latest = QuizExport(0, set(), written)
        exports = [earlier for earlier in exports if not earlier.is_replaced_by(latest.quiz, latest.row_ids)]
        exports.append(latest)
    return exports


def out_of_date_warning(folder: ResultsFolder, quizzes: Quizzes) -> list[Message]:
    """Return a message that lists each sheet whose quiz's marks have changed since its export, or no message."""
    sheet_names = []
    for earlier in exports_in_force(folder, quizzes):
        if not earlier.is_up_to_date(quizzes):
            sheet_names += earlier.written.files or [earlier.given_name]
    return listing("quiz.out-of-date", sheet_names)


def _marks_to_send(folder: ResultsFolder, quizzes: Quizzes, quiz: int) -> MarksToSend:
    """Return one quiz's name, maximum and earlier exports, with a function that gives the mark for a sheet's row."""

    def mark_for_row(roster_row: RosterRow) -> RowMark | None:
        """Return the mark for one row of a sheet, or None if its student is unknown or did not sit this resit."""
        person = quizzes.people.with_row_ids(roster_row.ids)
        if person is None:
            return None
        mark = quizzes.mark_of(person, quiz)
        is_resit = quiz > 0
        if is_resit and mark == ABSENT:
            return None
        return RowMark(person.label, mark, functools.partial(feedback_for, person))

    def feedback_for(person: Person) -> str:
        """Return one line that says how many answers the person had right, in their quiz page's language."""
        # This is called only for someone who has a mark, and so has answers on exactly one page of this quiz.
        (attempt,) = quizzes.attempts(person, among={quiz})
        with worded(translations.for_language(folder, attempt.page.language).wording):
            return str(message("quiz.brief", right=attempt.right_count, most=len(attempt.counted_questions)))

    name = quizzes.name_of(quiz)
    earlier_exports = ExportHistory(folder.decisions, subject=name)
    return MarksToSend(name, quizzes.maximum, mark_for_row, earlier_exports, subject=name)


def _earlier_sheets(
    folder: ResultsFolder, quizzes: Quizzes, quiz: int, row_ids: set[str]
) -> tuple[list[Path], list[Path]]:
    """Return the filled sheets in `export/` that a new export of this quiz and these rows replaces, and the others."""
    replaced = []
    kept = []  # those of other sections, and of other quizzes
    for earlier in exports_in_force(folder, quizzes):
        paths = [folder.path / "export" / name for name in earlier.written.files]
        sheets = [path for path in paths if path.exists()]
        if earlier.is_replaced_by(quiz, row_ids):
            replaced += sheets
        else:
            kept += sheets
    return replaced, kept


def _row_ids(sent: SheetExport) -> set[str]:
    """Return the ids of the rows that an export was about, whether it filled them in or left them alone."""
    return {*sent.rows, *sent.left_alone}


def _marks_digest(quizzes: Quizzes, quiz: int) -> str:
    """Return a digest that changes with the quiz's maximum, and with anyone's mark on it."""
    marks = []
    for person in quizzes.people.all:
        points = quizzes.mark_of(person, quiz).points
        if points is not None:
            marks.append((person.id, points))
    return files.digest(quizzes.maximum, marks)[:16]

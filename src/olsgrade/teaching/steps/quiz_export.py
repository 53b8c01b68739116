"""Exports the marks of a quiz, or of one of its resits, to a grade sheet of the LMS.

The parameter `quiz` is a number: 0 is the first quiz, 1 its first resit, and so on. The rules are those for homework,
in `docs/lms.md`.
"""

import functools
from pathlib import Path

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

        target = _path_of_filled_sheet(folder, path.name)
        row_ids = {row.roster_row.id for row in filler.rows}
        replaced = _replaced_sheets(folder, quizzes.name_of(quiz), row_ids)
        downloads.move_to_outdated([older for older in replaced if older != target])  # `target` is overwritten next
        upload_instructions = filler.write(target, folder.class_list.deadline.known_zone)
        written = [target] if filler.filled else []  # no sheet is written if no row is to be sent
        files_written = ExportFiles(
            marks_digest=_marks_digest(quizzes),
            files=[file.name for file in written],
            upload_instructions=upload_instructions,
            is_of_quiz=True,
            sheets=tuple(map(own_output.sheet_digest, written)),
        )
        grades_sent = filler.decision()
        folder.decide([grades_sent, files_written])  # adds both to the folder's log
        not_in_the_sheet = (person.label for person in with_mark if person not in in_the_sheet)
        return [*filler.report(), *listing("quiz.not-in-sheet", not_in_the_sheet), *upload_instructions]


def quizzes_including(folder: ResultsFolder, quiz: int) -> Quizzes:
    """Return the folder's quizzes. Raise an error if the pages of the one with this number have not been made."""
    quizzes = Quizzes(folder)
    if quiz >= quizzes.count:
        raise UserError(f"{folder.path} has no such quiz yet. Make its pages first.")
    return quizzes


def is_out_of_date(folder: ResultsFolder, quizzes: Quizzes) -> bool:
    """Tell whether any quiz mark has changed since the last export of a quiz. It is False if there was no export."""
    last_export = folder.export_history.last_quiz_files
    return bool(last_export and last_export.marks_digest != _marks_digest(quizzes))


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


def _path_of_filled_sheet(folder: ResultsFolder, sheet_name: str) -> Path:
    return folder.path / "export" / f"{downloads.QUIZ_PREFIX}{sheet_name}"


def _replaced_sheets(folder: ResultsFolder, quiz_name: str, row_ids: set[str]) -> list[Path]:
    """Return the filled sheets in `export/` that a new export of this quiz, for `row_ids`, makes out of date.

    A sheet is out of date if it holds this quiz's mark for any of `row_ids`. So another section's sheet stays.
    """
    # The log has a `SheetExport` for each filled sheet. Its `subject` is the quiz's name, or empty for the homework.
    quiz_exports = (sent for sent in folder.decisions if isinstance(sent, SheetExport) and sent.subject)
    # `via` is the sheet's file name. An export overwrites any file of the same name, even that of another quiz.
    last_by_sheet_name = {sent.via: sent for sent in quiz_exports}
    paths = []
    for sheet_name, sent in last_by_sheet_name.items():
        path = _path_of_filled_sheet(folder, sheet_name)
        if sent.subject == quiz_name and row_ids.intersection(sent.rows) and path.exists():
            paths.append(path)
    return paths


def _marks_digest(quizzes: Quizzes) -> str:
    """Return a digest that changes with the quiz's maximum, and with anyone's mark on the quiz or on a resit."""
    marks = []
    for quiz in range(quizzes.count):
        for person in quizzes.people.all:
            points = quizzes.mark_of(person, quiz).points
            if points is not None:
                marks.append((person.id, points))
    return files.digest(quizzes.maximum, marks)[:16]

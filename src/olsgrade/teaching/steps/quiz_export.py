"""Takes the marks of a quiz, or of one of its resits, to the LMS."""

import functools
from collections.abc import Collection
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
    """Fill in the sheet of the quiz's own column or assignment in the LMS. That sheet does not become the roster."""
    with session.changing() as folder:
        sheet = grade_sheet(folder, path)
        quizzes = quizzes_with(folder, quiz)
        roster_rows = [enrolment.roster_row for enrolment in folder.class_list.roster.enrolments]
        sheet_filler.refuse_worksheet_of(folder.title, roster_rows, sheet)
        name = quizzes.name_of(quiz)
        for_row = functools.partial(_mark_for, folder, quizzes, quiz)
        marks = MarksToSend(name, quizzes.maximum, for_row, ExportHistory(folder.decisions, name), subject=name)
        filler = SheetFiller(sheet, stored_sheets.described(path, choices.column, choices.maximum), marks)
        in_the_sheet = {quizzes.people.in_a_sheet(row.roster_row.ids) for row in filler.rows}
        marked = [person for person in quizzes.people.all if quizzes.outcome(person, quiz).points is not None]
        if in_the_sheet.isdisjoint(marked):
            raise UserError(
                f"No student in {path} has a mark for the quiz. Check the sheet, and that it has their ids."
            )
        target = _filled_sheet(folder, path.name)
        row_ids = {row.roster_row.id for row in filler.rows}
        downloads.put_away([older for older in _filled_before(folder, name, row_ids) if older != target])
        steps = filler.write(target, folder.class_list.deadline.known_zone)
        written = [target] if filler.filled else []
        note = ExportFiles(
            marks=_digest(quizzes),
            files=[file.name for file in written],
            steps=steps,
            is_of_quiz=True,
            sheets=tuple(map(own_output.sheet_digest, written)),
        )
        said = filler.report()
        folder.decide([filler.decision(), note])
        missing = (person.label for person in marked if person not in in_the_sheet)
        return [*said, *listing("quiz.not-in-sheet", missing), *steps]


def quizzes_with(folder: ResultsFolder, quiz: int) -> Quizzes:
    quizzes = Quizzes(folder)
    if quiz >= quizzes.count:
        raise UserError(f"{folder.path} has no such quiz yet. Make its pages first.")
    return quizzes


def is_out_of_date(folder: ResultsFolder, quizzes: Quizzes) -> bool:
    last = folder.exported.quiz_files
    return bool(last and last.marks != _digest(quizzes))


def _filled_sheet(folder: ResultsFolder, name: str) -> Path:
    return folder.path / "export" / f"{downloads.QUIZ_PREFIX}{name}"


def _filled_before(folder: ResultsFolder, subject: str, rows: Collection[str]) -> list[Path]:
    """Return the sheets in export/ that hold this quiz's marks for any of these rows. Another section's holds none."""
    last_by_name = {sent.via: sent for sent in folder.decisions if isinstance(sent, SheetExport) and sent.subject}
    replaced = (sent for sent in last_by_name.values() if sent.subject == subject and sent.rows.keys() & rows)
    return [path for sent in replaced if (path := _filled_sheet(folder, sent.via)).exists()]


def _mark_for(folder: ResultsFolder, quizzes: Quizzes, quiz: int, row: RosterRow) -> RowMark | None:
    """A resit's marks are only about those who sat it."""
    person = quizzes.people.in_a_sheet(row.ids)
    if person is None or (quiz and quizzes.outcome(person, quiz) == ABSENT):
        return None
    return RowMark(
        person.label, quizzes.outcome(person, quiz), functools.partial(_in_brief, folder, quizzes, quiz, person)
    )


def _in_brief(folder: ResultsFolder, quizzes: Quizzes, quiz: int, person: Person) -> str:
    (attempt,) = quizzes.attempts(person, {quiz})
    with worded(translations.for_language(folder, attempt.page.language).wording):
        return str(message("quiz.brief", right=attempt.right, most=len(attempt.counted)))


def _digest(quizzes: Quizzes) -> str:
    marks = (
        (person.id, quizzes.outcome(person, quiz).points)
        for quiz in range(quizzes.count)
        for person in quizzes.people.all
    )
    return files.digest(quizzes.maximum, [(who, points) for who, points in marks if points is not None])[:16]

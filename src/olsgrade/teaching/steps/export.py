"""Takes marks and feedback back to the LMS. Only final marks go out."""

import functools
import math
from dataclasses import dataclass
from pathlib import Path

from msgspec.structs import replace

from olsgrade.common import files
from olsgrade.common.errors import UserError
from olsgrade.common.messages import LISTED, Message, listing, message
from olsgrade.results.decisions.on_exports import ExportFiles, SheetExport, StoredSheet
from olsgrade.results.decisions.on_roster import PARTICIPANT, RosterRow
from olsgrade.results.lms import registry
from olsgrade.results.lms.sheet import GradeSheet
from olsgrade.results.marks import outgoing_marks
from olsgrade.results.marks.final_mark import FinalMark
from olsgrade.results.storage.folder import ResultsFolder
from olsgrade.teaching.reports import lms_feedback, summary
from olsgrade.teaching.reports.grades_csv import local_time
from olsgrade.teaching.steps import downloads, own_output, regrade, roster, stored_sheets
from olsgrade.teaching.steps.session import ResultsSession
from olsgrade.teaching.steps.sheet_filler import MarksToSend, RowMark, SheetFiller

ARCHIVE = "feedback.zip"


@dataclass(frozen=True)
class ExportOptions:
    """What the instructor says of the sheet."""

    column: str | None = None
    maximum: float | None = None
    is_trusted: bool = False

    def __post_init__(self) -> None:
        if self.maximum is not None and not 0 < self.maximum < math.inf:
            raise UserError("The maximum (--max) must be a number above 0.")


def export(session: ResultsSession, path: Path | None, choices: ExportOptions) -> list[Message]:
    """Fill in the grade sheet, and pack the feedback. The stored sheets of any other sections are filled in too."""
    with session.changing() as folder:
        sheet = grade_sheet(folder, path) if path else None
        if sheet and _is_anonymous(folder, sheet):
            return [Message("export.anonymous"), *_feedback_alone(session, folder)]
        said = _take_in(folder, sheet, choices) if sheet else []
        stored = _kept_sheets(folder)
        if stored and not sheet:
            stored = [(old, _with_choices(folder, old, file, choices)) for old, file in stored]
            said += [message("export.reused", name=file.via, time=local_time(file.saved)) for _, file in stored]
        if not stored:
            return _feedback_alone(session, folder)
        if _is_anonymous(folder, stored[0][0]):
            return [Message("export.anonymous"), *_feedback_alone(session, folder)]
        fillers = [SheetFiller(old, file, _marks_of(folder)) for old, file in stored]
        reports = [line for filler in fillers for line in filler.report()]
        folder.decide(filler.decision() for filler in fillers)
        said += session.publish()
        return [*reports, *said, *_send(folder, fillers)]


def _is_anonymous(folder: ResultsFolder, sheet: GradeSheet) -> bool:
    """Tell whether the work has only made-up ids, which this sheet lacks."""
    students = folder.class_list.students
    return bool(students) and all(PARTICIPANT in one.origin.ids for one in students) and not sheet.has_participants


def _marks_of(folder: ResultsFolder) -> MarksToSend:
    """Return the folder's final marks. A resit's are only about those who resat."""
    finals = {final.student.id: final for final in folder.finals}

    def for_row(row: RosterRow) -> RowMark | None:
        enrolment = folder.class_list.roster.enrolment_of(row)
        if folder.is_resit and not enrolment.has_handed_in:
            return None
        mark = outgoing_marks.for_enrolment(enrolment, finals)
        return RowMark(enrolment.roster_row.label, mark, functools.partial(lms_feedback.in_brief, folder, mark.final))

    return MarksToSend(folder.title, sum(folder.lesson.points.values()), for_row, folder.exported)


def grade_sheet(folder: ResultsFolder, path: Path) -> GradeSheet:
    sheet = roster.read(folder, path)
    if not isinstance(sheet, GradeSheet):
        raise UserError(f"{path} is a list of students, and no LMS's grade sheet. Give it as the roster.")
    return sheet


def _kept_sheets(folder: ResultsFolder) -> list[tuple[GradeSheet, StoredSheet]]:
    """The last one, and any earlier one that is about other students only, as that of another section is."""
    found, roster_rows = [], set[str]()
    on_the_roster = {enrolment.roster_row.id for enrolment in folder.class_list.roster.enrolments}
    for file in stored_sheets.all_stored(folder):
        folder.read_copy(file.copy)  # which refuses a damaged one
        sheet = registry.read_sheet(folder.parts / "copies" / file.copy, roster.sources(folder.class_list))
        listed = {row.roster_row.id for row in sheet.rows(None)} & on_the_roster
        if isinstance(sheet, GradeSheet) and listed and roster_rows.isdisjoint(listed):
            sheet.path = Path(file.via)
            found.append((sheet, file))
        roster_rows |= listed
        if roster_rows == on_the_roster:
            break
    return found


def _take_in(folder: ResultsFolder, sheet: GradeSheet, choices: ExportOptions) -> list[Message]:
    """Add a new sheet to the roster, and store it. Nothing is kept of one that is refused."""
    if sheet.has_participants and not choices.is_trusted:
        _refuse_other_worksheet(folder, sheet)
    said = _take_as_roster(folder, sheet, choices)
    stored_sheets.store(folder, sheet.path, choices.column, choices.maximum)
    return said


def _refuse_other_worksheet(folder: ResultsFolder, sheet: GradeSheet) -> None:
    """Raise an error if the sheet's numbers show whose it is. Moodle numbers the people of each assignment anew."""
    given = [row.roster_row for row in sheet.rows(None)]
    of_quizzes = (sent for sent in folder.decisions if isinstance(sent, SheetExport) and sent.subject)
    for sent in of_quizzes:
        if sent.lms == sheet.lms and any(row.id in sent.rows for row in given):
            raise UserError(f"{sheet.path} is the grade sheet of {sent.subject}. Download that of {folder.title}.")
    on_the_roster = (enrolment.roster_row for enrolment in folder.class_list.roster.enrolments)
    numbers = {row.name: row.ids[PARTICIPANT] for row in on_the_roster if row.name and PARTICIPANT in row.ids}
    renumbered = [row for row in given if numbers.get(row.name, row.id) != row.id]
    if len(renumbered) > len(given) / 2:
        raise UserError(
            f"The students have other numbers in {sheet.path} than on the roster, so it is the sheet of another "
            "assignment. If it is the right one after all, say so (--trust-ids)."
        )


def _with_choices(folder: ResultsFolder, sheet: GradeSheet, file: StoredSheet, choices: ExportOptions) -> StoredSheet:
    """Return a stored sheet with any column or maximum that the instructor gives for it now."""
    column, maximum = choices.column or file.column, choices.maximum or file.maximum
    if (column, maximum) == (file.column, file.maximum) and not choices.is_trusted:
        return file
    _take_as_roster(folder, sheet, ExportOptions(column, maximum, choices.is_trusted))
    amended = StoredSheet(copy=file.copy, saved=file.saved, column=column, maximum=maximum, via=file.via)
    folder.decide([amended])
    return amended


def _take_as_roster(folder: ResultsFolder, sheet: GradeSheet, choices: ExportOptions) -> list[Message]:
    if sheet.path.name == ARCHIVE:
        raise UserError(f"{ARCHIVE} is the name of the feedback. Rename the sheet.")
    if not folder.class_list.students:
        raise UserError(f"Nothing has been graded in {folder.path}. Until then, give the sheet as the roster.")
    grades = sheet.named(folder.title, choices.column)
    sheet.maximum(grades, choices.maximum)  # which refuses a column without a usable one
    given = roster.GivenSheet(sheet.path, choices.column, choices.is_trusted)
    return roster.take(folder, sheet, sheet.rows(grades), given, must_overlap=True)


def _send(folder: ResultsFolder, fillers: list[SheetFiller]) -> list[Message]:
    """Write the files, and say what to do with them."""
    sheet, class_list = fillers[0].sheet, folder.class_list
    names, unsent = _feedback_names(folder, fillers)
    archive, about_feedback = _pack(folder, sheet.lms, names, unsent)
    steps, written = [], []
    for filler in fillers:
        target = folder.path / "export" / filler.file.via
        steps += filler.write(target, class_list.deadline.known_zone, archive if filler is fillers[-1] else None)
        written += [target] if filler.filled else []
    finals = (ours.mark.final for filler in fillers for _, ours in filler.with_mark)
    sent = list({final.student.id: final for final in finals if final}.values())
    about_old_files = _note(folder, [*written, archive], [*about_feedback, *steps], sent)
    enrolments = (class_list.roster.enrolment_of(row.roster_row) for filler in fillers for row in filler.rows)
    in_a_sheet = {student for enrolment in enrolments for student in enrolment.candidates}
    has_two_penalties = sheet.has_late_policy and any(final.penalty for final in sent)
    return [
        *listing("export.not-in-sheet", (one.label for one in class_list.students if one.id not in in_a_sheet)),
        *_about_lateness(folder, sent),
        *([message("export.own-penalty", lms=sheet.lms)] if has_two_penalties else []),
        *about_old_files,
        *about_feedback,
        *steps,
    ]


def _note(
    folder: ResultsFolder, written: list[Path | None], steps: list[Message], sent: list[FinalMark]
) -> list[Message]:
    """Note the files that were written and the marks that go out in them, and clear away any older files."""
    paths = [path for path in written if path]
    new = ExportFiles(
        marks=lms_feedback.digest(folder),
        feedback=lms_feedback.feedback_digest(folder),
        files=[path.name for path in paths],
        steps=steps,
        sheets=tuple(own_output.sheet_digest(path) for path in paths if path.name != ARCHIVE),
    )
    last = folder.exported.files
    if not last or replace(last, id=new.id, at=new.at, by=new.by, step="") != new:
        folder.decide([new])
    regrade.note_handed_back(folder, sent)
    downloads.expect(folder.path, [])
    older = [path for path in downloads.exported_in(folder.path) if path not in paths]
    downloads.put_away(older)
    has_no_sheet = not new.sheets and not folder.exported.scale
    return listing("export.old-sheets", (path.name for path in older if has_no_sheet and path.name != ARCHIVE))


def _feedback_names(folder: ResultsFolder, fillers: list[SheetFiller]) -> tuple[dict[str, FinalMark], list[str]]:
    """Whose page goes under which name in the zip, and the members whom none reaches."""
    names, unsent = {}, []
    for filler in fillers:
        for row, ours in filler.with_mark:
            final, enrolment = ours.mark.final, folder.class_list.roster.enrolment_of(row.roster_row)
            if final is None:
                continue
            is_theirs = final.student.id in enrolment.own or folder.class_list.roster.teams_named(
                final.student.name_in_files
            )
            of_the_work = (
                lms_feedback.file_name(folder.class_list, final.student, filler.sheet.lms) if is_theirs else ""
            )
            if name := of_the_work or filler.sheet.feedback_name(row.roster_row):
                names[name] = final
            else:
                unsent.append(f"{enrolment.roster_row.label}: {folder.page(final.student.id).name}")
    return names, unsent


def _feedback_alone(session: ResultsSession, folder: ResultsFolder) -> list[Message]:
    """Without an LMS that takes it, each page goes under its student's id, for the instructor to send."""
    sources = roster.sources(folder.class_list)
    takers = [lms for lms in sources if registry.DOWNLOADS[lms].takes_feedback]
    if len(takers) != 1 and any(kind.lms in sources for kind in registry.GRADE_SHEETS):
        raise UserError(f"Give the grade sheet. The feedback cannot go to {' and '.join(sorted(sources))} without it.")
    lms, published, finals = "".join(takers), session.publish(), folder.finals
    sent = [final for final in finals if final.points is not None]
    held = [final for final in finals if final.points is None]
    reasons = (
        message("list.because", who=each.student.label, reason=outgoing_marks.for_final_mark(each).reason)
        for each in held
    )
    names = [
        (
            lms_feedback.file_name(folder.class_list, final.student, lms)
            if lms
            else folder.page(final.student.id).name,
            final,
        )
        for final in sent
    ]
    unsent = [final.student.label for name, final in names if not name]
    archive, said = _pack(folder, lms, {name: final for name, final in names if name}, unsent)
    step = "export.feedback" if lms else "export.pages"
    last = message(step, path=str(archive)) if archive else Message("export.no-feedback")
    about_old_files = _note(folder, [archive], [*said, last], sent)
    return [*published, *about_old_files, *listing("export.held", reasons), *_about_lateness(folder, sent), *said, last]


def _pack(
    folder: ResultsFolder, lms: str, names: dict[str, FinalMark], unsent: list[str]
) -> tuple[Path | None, list[Message]]:
    """The zip, unless there is nothing to put in it, and whose feedback is not in it."""
    archive = folder.path / "export" / ARCHIVE
    if lms and not registry.DOWNLOADS[lms].takes_feedback:
        return None, []
    pages = {
        name: lms_feedback.content(name, folder.page(final.student.id).read_bytes()) for name, final in names.items()
    }
    if pages:
        files.write(archive, lms_feedback.zipped(pages))
    said = listing("export.unsent", unsent, most=LISTED, lms=lms, folder=str(folder.path / "feedback"))
    return archive if pages else None, said


def _about_lateness(folder: ResultsFolder, sent: list[FinalMark]) -> list[Message]:
    penalised = [each for each in sent if each.penalty]
    penalties = (
        message("export.penalty", student=each.student.label, points=each.penalty, days=each.days_late or 0)
        for each in penalised
    )
    late = (each for each in sent if each.days_late or (each.is_marked_late and each.days_late is None))
    return [
        *listing("export.penalised", penalties),
        *listing("export.spared", (each.student.label for each in late if not each.penalty)),
        *summary.about_time(folder.class_list, folder.finals),
        *summary.second_thoughts(folder),
    ]

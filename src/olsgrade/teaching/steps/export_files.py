"""Writes the files of an assignment's export to the results folder's `export/`, and says what to do with them.

The files are the filled grade sheets and a zip of the feedback pages. Only final marks go out. An LMS hands each file
in the zip to a student by the file's name, so that name must be the one that the LMS expects. See `docs/lms.md`.

A `SheetFiller` has matched our marks to the `rows` of one grade sheet. Its `rows_with_mark` pair each row whose mark
goes out with that mark, and `filled` has those of the rows that need uploading. An enrolment is one person on the
roster, with the work that was matched to them.
"""

from pathlib import Path

from msgspec.structs import replace

from olsgrade.common import files
from olsgrade.common.errors import UserError
from olsgrade.common.messages import LISTED, Message, listing, message
from olsgrade.results.decisions.on_exports import ExportFiles
from olsgrade.results.lms import registry
from olsgrade.results.marks import outgoing_marks
from olsgrade.results.marks.final_mark import FinalMark
from olsgrade.results.storage.folder import ResultsFolder
from olsgrade.teaching.reports import lms_feedback, summary
from olsgrade.teaching.steps import downloads, own_output, regrade, roster
from olsgrade.teaching.steps.session import ResultsSession
from olsgrade.teaching.steps.sheet_filler import SheetFiller

ARCHIVE = "feedback.zip"


def write_with_sheets(folder: ResultsFolder, fillers: list[SheetFiller]) -> list[Message]:
    """Write the filled sheets and the zip of feedback. Return the warnings, and then the steps to take in the LMS.

    `fillers` has one filler for each section of the class, newest sheet first.
    """
    newest_sheet = fillers[0].sheet
    finals_by_file, unreachable = _feedback_files(folder, fillers)  # `unreachable`: who cannot get feedback by the zip
    archive, about_feedback = _pack_feedback(folder, newest_sheet.lms, finals_by_file, unreachable)

    steps = []
    written: list[Path] = []
    for filler in fillers:
        given_name = filler.stored.via  # the name of the file that the instructor gave
        target = downloads.unused_path(folder.path / "export" / given_name, written)
        is_last = filler is fillers[-1]  # the step of uploading the feedback is given once, after all the sheets
        steps += filler.write(target, folder.class_list.deadline.known_zone, feedback=archive if is_last else None)
        if filler.filled:  # no sheet is written if it has no row to send
            written.append(target)

    finals = (row_mark.mark.final for filler in fillers for _, row_mark in filler.rows_with_mark)
    # A 0 for handing in nothing has no `final`. A team's rows all have the same one, which is taken only once.
    sent = list({final.student.id: final for final in finals if final}.values())
    about_old_files = _note_export(folder, written, archive, [*about_feedback, *steps], sent)

    warnings = listing("export.not-in-sheet", _work_in_no_sheet(folder, fillers)) + _last_warnings(folder, sent)
    if newest_sheet.has_late_policy and any(final.penalty for final in sent):  # the LMS could add a second penalty
        warnings.append(message("export.own-penalty", lms=newest_sheet.lms))
    return [*warnings, *about_old_files, *about_feedback, *steps]


def write_feedback_alone(session: ResultsSession, folder: ResultsFolder) -> list[Message]:
    """Write the zip of feedback for all final marks, without a grade sheet, and return what to tell the instructor.

    If the work came from no LMS that takes feedback, each page is named after its student, for the instructor to send.
    """
    lms = _lms_for_feedback(folder)
    about_publishing = session.publish()  # brings the feedback pages up to date, and returns any warnings
    sent = []
    held_back = []
    finals_by_file = {}
    unreachable = []  # those of `sent` for whom the LMS has no file name
    for final in folder.final_marks:
        student = final.student
        if final.points is None:  # the mark is not final yet
            reason = outgoing_marks.for_final_mark(final).reason
            held_back.append(message("list.because", who=student.label, reason=reason))
            continue
        sent.append(final)
        page_name = folder.feedback_path(student.id).name
        name = lms_feedback.file_name(folder.class_list, student, lms) if lms else page_name
        if name:
            finals_by_file[name] = final
        else:
            unreachable.append(student.label)

    archive, steps = _pack_feedback(folder, lms, finals_by_file, unreachable)
    if archive:
        steps.append(message("export.feedback" if lms else "export.pages", path=str(archive)))
    else:
        steps.append(Message("export.no-feedback"))
    about_old_files = _note_export(folder, sheets=[], archive=archive, steps=steps, sent=sent)
    warnings = listing("export.held", held_back) + _last_warnings(folder, sent)
    return [*about_publishing, *about_old_files, *warnings, *steps]


def _work_in_no_sheet(folder: ResultsFolder, fillers: list[SheetFiller]) -> list[str]:
    """Return the label of each student whose work belongs to no row of any of these sheets."""
    class_list = folder.class_list
    enrolments = (class_list.roster.enrolment_of(row.roster_row) for filler in fillers for row in filler.rows)
    # `likely_work_ids` are the student ids on the work that is most likely this person's: their own, or their team's.
    ids_in_a_sheet = {student_id for enrolment in enrolments for student_id in enrolment.likely_work_ids}
    return [student.label for student in class_list.students if student.id not in ids_in_a_sheet]


def _lms_for_feedback(folder: ResultsFolder) -> str:
    """Return the name of the LMS to pack the feedback for, when there is no grade sheet to tell.

    Only the LMSs that the work came from are considered:

    1. If exactly one of them takes a zip of feedback, return that one.
    2. Otherwise, if any of them has grade sheets, raise an error that asks for the sheet.
    3. Otherwise return any that takes feedback, or "" if none does.
    """
    sources = roster.lms_names(folder.class_list)  # the names of the LMSs that the work came from
    taking_feedback = [lms for lms in sources if registry.DOWNLOADS[lms].takes_feedback]
    has_grade_sheets = any(sheet_class.lms in sources for sheet_class in registry.GRADE_SHEETS)
    if len(taking_feedback) != 1 and has_grade_sheets:
        raise UserError(f"Give the grade sheet. The feedback cannot go to {' and '.join(sorted(sources))} without it.")
    return taking_feedback[0] if taking_feedback else ""


def _feedback_files(folder: ResultsFolder, fillers: list[SheetFiller]) -> tuple[dict[str, FinalMark], list[str]]:
    """Choose the name in the zip under which each student in the sheets gets their feedback.

    Return the final marks by those names, and a line for each student whom no name would reach. The name comes from
    the student's upload or their team's, or else from their row of the sheet.
    """
    class_list = folder.class_list
    finals_by_file = {}
    unreachable = []
    for filler in fillers:
        for row, row_mark in filler.rows_with_mark:
            final = row_mark.mark.final
            if final is None:  # a 0 for handing in nothing has no feedback
                continue
            student = final.student
            enrolment = class_list.roster.enrolment_of(row.roster_row)
            is_own_upload = student.id in enrolment.own_work_ids
            is_team_upload = bool(class_list.roster.teams_named(student.name_in_files))  # its files bear a team's name
            name = ""
            # The mark may come from a teammate's personal upload, whose file name would reach only that teammate.
            if is_own_upload or is_team_upload:
                name = lms_feedback.file_name(class_list, student, filler.sheet.lms)
            name = name or filler.sheet.feedback_name(row.roster_row)  # "" if this LMS gives a row no such name
            if name:
                finals_by_file[name] = final
            else:
                unreachable.append(f"{enrolment.roster_row.label}: {folder.feedback_path(student.id).name}")
    return finals_by_file, unreachable


def _pack_feedback(
    folder: ResultsFolder, lms: str, finals_by_file: dict[str, FinalMark], unreachable: list[str]
) -> tuple[Path | None, list[Message]]:
    """Write the zip of feedback pages. Return its path, and a listing of the students whom it does not reach.

    `finals_by_file` says whose page goes under each name in the zip. `lms` is "" if the instructor sends the pages. The
    path is None if the LMS takes no feedback files, or if there is no page to put in the zip.
    """
    if lms and not registry.DOWNLOADS[lms].takes_feedback:
        return None, []
    about_unreachable = listing(
        "export.unsent", unreachable, most=LISTED, lms=lms, folder=str(folder.path / "feedback")
    )
    if not finals_by_file:
        return None, about_unreachable
    contents = {
        name: lms_feedback.content(name, folder.feedback_path(final.student.id).read_bytes())
        for name, final in finals_by_file.items()
    }
    archive = folder.path / "export" / ARCHIVE
    files.write(archive, lms_feedback.zipped(contents))
    return archive, about_unreachable


def _note_export(
    folder: ResultsFolder, sheets: list[Path], archive: Path | None, steps: list[Message], sent: list[FinalMark]
) -> list[Message]:
    """Note in the folder which files were written and which marks go out, and move older files out of the way.

    `steps` are the instructions for uploading the files. Return a warning if filled sheets were moved away that the log
    knows nothing of, such as an older olsgrade's, and this export has no sheet to replace them. Otherwise return [].
    """
    written = [*sheets, archive] if archive else sheets
    note = ExportFiles(
        marks_digest=lms_feedback.marks_digest(folder),
        feedback_digest=lms_feedback.feedback_digest(folder),
        files=[path.name for path in written],
        upload_instructions=steps,
        sheets=tuple(map(own_output.sheet_digest, sheets)),
    )
    last_note: ExportFiles | None = folder.export_history.last_homework_files
    # Only the contents of the two notes are compared, so the fields that every log entry has are first made equal.
    is_repeat = last_note and replace(last_note, id=note.id, at=note.at, by=note.by, step="") == note
    if not is_repeat:
        folder.decide([note])  # adds it to the folder's log
    regrade.note_handed_back(folder, sent)  # so that no regrade lowers these marks unasked
    downloads.set_awaited(folder.path, names=[])  # the files of an earlier export no longer need downloading

    older = [path for path in downloads.exported_in(folder.path) if path not in written]
    downloads.move_to_outdated(older)
    filled_a_sheet_before = folder.export_history.scale is not None  # only a filled sheet tells us the LMS's scale
    if sheets or filled_a_sheet_before:
        return []
    return listing("export.old-sheets", (path.name for path in older if path.name != ARCHIVE))


def _last_warnings(folder: ResultsFolder, sent: list[FinalMark]) -> list[Message]:
    """Return the warnings to read before the upload, starting with the late students among the marks in `sent`."""
    penalised = []
    spared = []  # they were late, but have no penalty
    for final in sent:
        label = final.student.label
        is_late_by_unknown_days = final.is_marked_late and final.days_late is None  # marked so by the LMS
        if final.penalty:
            penalised.append(message("export.penalty", student=label, points=final.penalty, days=final.days_late or 0))
        elif final.days_late or is_late_by_unknown_days:
            spared.append(label)
    return [
        *listing("export.penalised", penalised),
        *listing("export.spared", spared),
        *summary.lateness_warnings(folder.class_list, folder.final_marks),
        *summary.marks_to_reconsider(folder),  # such as those that a regrade would lower
    ]

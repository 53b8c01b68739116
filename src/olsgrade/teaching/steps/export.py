"""Takes marks and feedback back to the LMS. Only final marks go out."""

import math
from dataclasses import dataclass
from pathlib import Path
from zoneinfo import ZoneInfo

from olsgrade.common import files
from olsgrade.common.errors import UserError
from olsgrade.common.messages import LISTED, Message, listing, message
from olsgrade.results.decisions.on_exports import ExportFiles, SheetExport, StoredSheet
from olsgrade.results.decisions.on_roster import PARTICIPANT
from olsgrade.results.lms import registry
from olsgrade.results.lms.sheet import GradeSheet, UploadDetails
from olsgrade.results.marks import outgoing_marks
from olsgrade.results.marks.final_mark import FinalMark
from olsgrade.results.storage.folder import ResultsFolder
from olsgrade.teaching.reports import lms_feedback, summary
from olsgrade.teaching.steps import downloads, own_output, regrade, roster, stored_sheets
from olsgrade.teaching.steps.session import ResultsSession
from olsgrade.teaching.steps.sheet_filler import SheetFiller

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
    """Fills in the sheet, and packs the feedback. Without a sheet, it uses those that were given before."""
    with session.changing() as folder:
        given = [(grade_sheet(folder, path), None)] if path else _kept_sheets(folder)
        if not given:
            return _feedback_alone(session, folder)
        if (
            all(PARTICIPANT in each.origin.ids for each in folder.class_list.students)
            and not given[0][0].has_participants
        ):
            return [Message("export.anonymous"), *_feedback_alone(session, folder)]
        fillers, said = [], []
        for sheet, file in given:
            filler, about_it = _fill(folder, sheet, file, choices)
            fillers.append(filler)
            said += about_it
        folder.decide(map(_as_decision, fillers))
        said += session.publish()
        return [*(each for filler in fillers for each in filler.report()), *said, *_send(folder, fillers)]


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
        sheet = registry.read_sheet(stored_sheets.path_of(folder, file), roster.sources(folder.class_list))
        listed = {row.roster_row.id for row in sheet.rows(None)} & on_the_roster
        if isinstance(sheet, GradeSheet) and listed and roster_rows.isdisjoint(listed):
            sheet.path = Path(file.via)
            found.append((sheet, file))
        roster_rows |= listed
        if roster_rows == on_the_roster:
            break
    return found


def _fill(
    folder: ResultsFolder, sheet: GradeSheet, file: StoredSheet | None, choices: ExportOptions
) -> tuple[SheetFiller, list[Message]]:
    """A sheet that is new is also taken in. Nothing is kept of one that is refused."""
    if sheet.path.name == ARCHIVE:
        raise UserError(f"{ARCHIVE} is the name of the feedback. Rename the sheet.")
    if not folder.class_list.students:
        raise UserError(f"Nothing has been graded in {folder.path}. Until then, give the sheet as the roster.")
    column, maximum = (
        choices.column or (file.column if file else None),
        choices.maximum or (file.maximum if file else None),
    )
    grades = sheet.named(folder.register.assignment, column)
    out_of, rows = sheet.maximum(grades, maximum), sheet.rows(grades)
    given = roster.GivenSheet(sheet.path, column, choices.is_trusted)
    if file is None:
        said = roster.take(folder, sheet, rows, given, must_overlap=True)
        file = stored_sheets.store(folder, sheet.path, column, maximum)
        said += stored_sheets.compare(folder, file, sheet, grades, rows)
    else:
        said = [message("export.reused", name=file.via, time=f"{file.saved.astimezone():%Y-%m-%d %H:%M}")]
        if (column, maximum) != (file.column, file.maximum) or choices.is_trusted:
            said += roster.take(folder, sheet, rows, given, must_overlap=True)
            folder.decide([StoredSheet(copy=file.copy, saved=file.saved, column=column, maximum=maximum, via=file.via)])
    return SheetFiller(folder, sheet, grades, out_of, rows, file), said


def _as_decision(filler: SheetFiller) -> SheetExport:
    scale, file = filler.scale, filler.file
    return SheetExport(
        lms=scale.lms, sheet=file.copy, out_of=scale.out_of, is_capped=scale.is_capped, rows=filler.sent, via=file.via
    )


def _send(folder: ResultsFolder, fillers: list[SheetFiller]) -> list[Message]:
    """Writes the files, and says what to do with them."""
    sheet, zone = fillers[0].sheet, ZoneInfo(folder.class_list.deadline.zone)
    names, unsent = _feedback_names(folder, fillers)
    archive, about_feedback = _pack(folder, sheet.lms, names, unsent)
    steps = [each for filler in fillers for each in filler.cautions()]
    written = []
    for filler in fillers:
        target = folder.path / "export" / filler.file.via
        sending = UploadDetails(folder.register.assignment, filler.file.saved.astimezone(zone))
        written.append(target)
        files.write(target, filler.sheet.upload(filler.grades, filler.filled, sending))
        steps += filler.sheet.steps(target, archive if filler is fillers[-1] else None)
    sent = list({final.student.id: final for filler in fillers for _, _, final in filler.marked}.values())
    _note(folder, [*written, archive], [*about_feedback, *steps], sent)
    placed = {work for filler in fillers for work in filler.placed}
    return [
        *listing("export.not-in-sheet", (each.label for each in folder.class_list.students if each.id not in placed)),
        *_about_lateness(folder, sent),
        *(
            [message("export.own-penalty", lms=sheet.lms)]
            if sheet.has_late_policy and any(each.penalty for each in sent)
            else []
        ),
        *about_feedback,
        *steps,
    ]


def _note(folder: ResultsFolder, written: list[Path | None], steps: list[Message], sent: list[FinalMark]) -> None:
    """Note the files that were written, and the marks that go out in them."""
    paths = [path for path in written if path]
    sheets = tuple(own_output.sheet_digest(path) for path in paths if path.name != ARCHIVE)
    new = ExportFiles(
        marks=lms_feedback.digest(folder), files=[path.name for path in paths], steps=steps, sheets=sheets
    )
    last = folder.exported.handback
    if not last or (last.marks, last.files, last.steps, last.sheets) != (new.marks, new.files, new.steps, new.sheets):
        folder.decide([new])
    regrade.note_handed_back(folder, sent)
    downloads.expect(folder.path, [])


def _feedback_names(folder: ResultsFolder, fillers: list[SheetFiller]) -> tuple[dict[str, FinalMark], list[str]]:
    """Whose page goes under which name in the zip, and the members whom none reaches."""
    names, unsent = {}, []
    for filler in fillers:
        for row, enrolment, final in filler.marked:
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
    _note(folder, [archive], [*said, last], sent)
    return [*published, *listing("export.held", reasons), *_about_lateness(folder, sent), *said, last]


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

"""Writes the files of an export."""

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


def write_feedback_alone(session: ResultsSession, folder: ResultsFolder) -> list[Message]:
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

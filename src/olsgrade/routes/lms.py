"""Fills in a Canvas or Moodle grade sheet, and packs the feedback for upload. Only final marks go out."""

import re
import zipfile
from collections import Counter
from pathlib import Path

from olsgrade import files
from olsgrade.errors import UserError
from olsgrade.report.summary import listing
from olsgrade.report.table import number
from olsgrade.results.final import Final, finals
from olsgrade.results.folder import Folder
from olsgrade.routes import sheets


def export(folder: Folder, path: Path, column: str | None) -> list[str]:
    """Returns what to tell the instructor."""
    marks = {mark.student.id: mark for _, mark in finals(folder)}
    sources = {each.origin.lms for mark in marks.values() for each in mark.student.versions} & {"Canvas", "Moodle"}
    if len(sources) != 1:
        raise UserError("Export needs results that came from one Canvas or Moodle download. Otherwise use grades.csv.")
    lms = sources.pop()
    target, archive = folder.path / "export" / path.name, folder.path / "export" / "feedback.zip"
    if target == path.resolve():
        raise UserError(f"{path} is our own export. Name the sheet that you downloaded from {lms}.")
    sheet = sheets.read(path, lms, folder.register.assignment, column)
    rows = sheet.students(lms)
    matched = _moodle_join(sheet, rows, marks) if lms == "Moodle" else {s: marks[s] for s, _ in rows if s in marks}
    if not matched:
        raise UserError(f"No student in {path} has a submission here. Is it the sheet of another assignment?")
    ours = next(iter(marks.values())).max_score
    done, replaced, capped = {}, [], []
    for student, row in rows:
        if (mark := matched.get(student)) and mark.points is not None and row[sheet.column].strip().upper() != "EX":
            points, old = mark.points * (sheet.maximum or ours) / ours, row[sheet.column].strip()
            if lms == "Moodle" and sheet.maximum and points > sheet.maximum:  # Moodle would skip it in silence
                points = sheet.maximum
                capped.append(student)
            sheet.put(row, points)
            done[student] = mark
            if old and old.replace(",", ".") not in (number(points), f"{points:.2f}"):
                replaced.append(f"{student}: {old} -> {row[sheet.column]}")
    files.write(target, sheet.encoded())
    with (
        files.writing(archive) as file,
        zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as pages,
    ):
        for mark in {each.student.id: each for each in done.values()}.values():
            if name := _feedback_name(mark, lms):
                pages.write(folder.page(mark.student.id), name)

    listed = dict(rows)
    scaled = f", scaled from {ours:g} to {sheet.maximum:g} points" if sheet.maximum not in (None, ours) else ""
    scaled += "" if sheet.maximum else f", out of {ours:g}: the sheet gives no maximum"
    held = (f"{student}: {_why_held(mark)}" for student, mark in matched.items() if student not in done)
    return [
        f"Filled in {len(done)} of {len(listed)} rows of {sheet.rows[0][sheet.column]!r}{scaled}.",
        *listing("Left as they were", held),
        *listing("In the sheet, with no submission", (student for student in listed if student not in matched)),
        *listing(
            "Submitted, but not in the sheet", sorted(marks.keys() - {mark.student.id for mark in matched.values()})
        ),
        *listing("Existing grades replaced", replaced),
        *listing("Capped at the maximum", capped),
        *listing(
            f"Marked late by {lms}, with no time, so not penalised",
            (s for s, m in done.items() if m.student.current.origin.late),
        ),
        f"Sheet:    {target}",
        f"Feedback: {archive}",
    ]


def _moodle_join(sheet: sheets.Sheet, rows: list[tuple[str, list[str]]], marks: dict[str, Final]) -> dict[str, Final]:
    """A team's files carry the group's number, which may equal some participant's. So the names must agree too."""
    by_name = Counter(sheets.plain(mark.student.name) for mark in marks.values())
    hits = [sum(sheets.plain(row[column]) in by_name for _, row in rows) for column in range(len(sheet.rows[0]))]
    column = max(range(len(hits)), key=hits.__getitem__)
    names = {student: sheets.plain(row[column]) for student, row in rows}
    if hits[column] and re.match("gr(oup|uppe|oep|upo|upp|upa)|team", sheets.plain(sheet.rows[0][column])):
        teams = {sheets.plain(mark.student.name): mark for mark in marks.values()}
        return {student: teams[name] for student, name in names.items() if by_name[name] == 1}
    # Names may be hidden, or spelt differently. One is held against a row only if it is some other row's.
    known = set(names.values()) if hits[column] else set()
    pairs = ((student, sheets.plain(marks[student].student.name)) for student in names if student in marks)
    return {student: marks[student] for student, name in pairs if name == names[student] or name not in known}


def _feedback_name(mark: Final, lms: str) -> str:
    """Under another id's file name, the page would reach another student."""
    origins = (each.origin for each in reversed(mark.student.versions))
    return next((each.feedback for each in origins if (each.lms, each.student) == (lms, mark.student.id)), "")


def _why_held(mark: Final) -> str:
    return " ".join(doubt.cause for doubt in mark.doubts) or (
        "written answers await marking" if mark.unmarked else "excused"
    )

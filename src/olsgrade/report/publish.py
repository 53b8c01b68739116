"""Writes grades.csv, the students' pages and the class report from the final marks."""

from collections.abc import Collection

from olsgrade import files
from olsgrade.copying import leaks, pairs
from olsgrade.copying.work import Work
from olsgrade.grading.findings import Findings
from olsgrade.marks.final import Final, finals
from olsgrade.people.ids import folded
from olsgrade.report.overview import overview
from olsgrade.report.pages import render
from olsgrade.report.table import table
from olsgrade.results import model_answers
from olsgrade.results.folder import Folder


def publish(folder: Folder, pages: Collection[str] | None = None) -> list[Final]:
    """`pages` limits whose pages are written again."""
    lesson, everyone, works, isolation = folder.lesson, [], [], set()
    for record, final in finals(folder):
        everyone.append(final)
        works.append(Work.of(final.student.id, record.findings))
        isolation.add(record.isolation)
        page = folder.page(final.student.id)
        if pages is None or final.student.id in pages or not page.exists():
            files.write(page, _students_page(folder, record.findings, final).encode())
    _remove_other_pages(folder, everyone)
    files.write(folder.path / "grades.csv", table(lesson, everyone))
    model_answers.keep(folder)
    models = model_answers.of(folder)
    report = render(
        "class.html",
        folder=folder,
        lesson=lesson,
        finals=everyone,
        by_id={final.student.id: final for final in everyone},
        isolation=sorted(isolation),
        pairs=pairs.find(lesson, models, works),
        leaks=list(leaks.find(lesson, models, works)),
        **overview(lesson, everyone),
    )
    files.write(folder.path / "index.html", report.encode())
    return everyone


def _students_page(folder: Folder, findings: Findings, final: Final) -> str:
    scheme = folder.scheme
    exercises = list(map(scheme.applied, findings.exercises))
    return render(
        "student.html", lesson=folder.lesson, scheme=scheme, findings=findings, exercises=exercises, final=final
    )


def _remove_other_pages(folder: Folder, everyone: list[Final]) -> None:
    """Those of students who were renamed or removed."""
    current = {folder.page(final.student.id) for final in everyone}
    for orphan in set(folder.path.glob("feedback/*.html")) - current:
        if not any(orphan.samefile(page) for page in current if folded(page.name) == folded(orphan.name)):
            orphan.unlink()

"""Takes the place of nbgrader's own autograding, for `nbgrader autograde` and the Autograde button."""

import contextlib
from pathlib import Path
from typing import Any

from nbconvert.exporters import NotebookExporter

from olsgrade import files
from olsgrade.course import Course
from olsgrade.intake import entries, layouts
from olsgrade.report.publish import publish
from olsgrade.results import autograded
from olsgrade.results.folder import Folder
from olsgrade.run import batch
from olsgrade.run.tasks import Job
from olsgrade.run.worker import Worker
from olsgrade.sandbox import isolation

WAIT_FOR_LOCK = 120


class Grader(NotebookExporter):
    """An exporter and not a preprocessor, so that a damaged notebook reaches us before nbformat refuses it."""

    def from_filename(self, filename: str, resources: Any = None, **_: Any) -> tuple[Any, Any]:
        converter: Any = self.parent
        student, name = resources["nbgrader"]["student"], resources["nbgrader"]["assignment"]
        assignment = Course(Path(converter.coursedir.root).resolve()).assignment(name)
        folder, source = Folder(assignment.course.root / "results" / name), Path(filename).resolve()
        resources["output_extension"] = ".ipynb"
        if source.is_relative_to(folder.path.parent / "autograded"):  # nbgrader's second pass, over our own output
            return source.read_text("utf-8"), resources
        submitted = Path(filename).parent
        found = [
            entries.Entry((student, name, *e.parts), e.opener, e.size, e.problem)
            for e in entries.of_folder(submitted, ())
        ]
        submission = layouts.in_own_folder(assignment, student, found)
        job = Job(assignment, isolation.for_students(), folder.cases, (submitted,))
        with folder.prepared(assignment, WAIT_FOR_LOCK):
            if task := batch.task_for(job, folder, submission):
                with contextlib.closing(Worker(job)) as worker:
                    files.save(folder.cases, worker.draw_cases(batch.seed_for(folder), folder.case_set()))
                    folder.save(*worker.grade(task))
            key = submission.origin.key
            for mark in publish(folder, pages=[key]):
                if mark.origin.key == key and mark.reasons:
                    converter.log.warning("%s needs attention: %s", student, " ".join(mark.reasons))
            return autograded.path(folder.books, name, key).read_text("utf-8"), resources

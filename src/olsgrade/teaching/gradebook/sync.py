"""Copies a results folder's marks into nbgrader's gradebook, and collects what people enter there.

The results folder is the truth, and stores what people said as decisions. A gradebook only shows it. With each writing
we leave notes in the gradebook of what we wrote, so whatever differs from them later was entered by a person.

A gradebook is live for a folder if the folder still writes in it. Its `home` is the directory that it lies in, beside
nbgrader's `autograded/`. A student's `key`, or `safe_id`, is their id in the gradebook. A folder's `register` is its
record of itself, such as its id and its assignment's name. See docs/nbgrader.md.
"""

import datetime
import itertools
import shutil
from collections.abc import Iterator
from pathlib import Path

from msgspec.structs import replace

from olsgrade.common import files
from olsgrade.common.messages import Message, message
from olsgrade.grading.course import Course
from olsgrade.results.decisions.log import AnyDecision
from olsgrade.results.decisions.on_class import Deadline
from olsgrade.results.marks.final_mark import FinalMark
from olsgrade.results.storage.folder import ResultsFolder
from olsgrade.teaching.gradebook import autograded, database, last_written
from olsgrade.teaching.gradebook.database import DAY, Computed, Entered, Grade, Gradebook
from olsgrade.teaching.gradebook.last_written import ASSIGNMENT_KEY, AssignmentNote, StudentNote, new_stamp
from olsgrade.teaching.marking.changes import Target
from olsgrade.teaching.marking.pending_marks import PendingMarks
from olsgrade.teaching.reports import publish

NAME = "gradebook.db"
STUDENTS_PER_TRANSACTION = 200


def course_gradebook_home(folder: ResultsFolder) -> Path | None:
    """Return the course's `results/` if this folder's marks are to be shown in the gradebook there, or else None.

    They are shown there if the folder is the course's `results/<assignment>`, and the course uses nbgrader.
    """
    home = folder.path.parent
    course = Course.around(home)  # the course that the folder lies in, if any
    if course is None:
        return None
    usual_path = (course.root / "results" / folder.register.assignment).resolve()
    if folder.path != usual_path:
        return None
    uses_nbgrader = (home / NAME).exists() or (course.root / "submitted").is_dir()
    return home if uses_nbgrader else None


def views(folder: ResultsFolder) -> list[Path]:
    """Return the home of each gradebook that shows this folder's marks. There are at most two.

    One is the course's gradebook. The other lies in the folder itself, where `olsgrade mark --formgrader` makes it if
    nbgrader cannot open the course's gradebook.
    """
    own_home = folder.path if (folder.path / NAME).exists() else None
    return [home for home in (course_gradebook_home(folder), own_home) if home]


def stamps(folder: ResultsFolder) -> list[object]:
    """Return a value that changes whenever anyone writes in one of the folder's gradebooks."""
    return [files.stamp(path) for path in _gradebooks(folder)]


def pending(folder: ResultsFolder) -> list[AnyDecision]:
    """Return what people have entered in this class's gradebooks and is not yet in the folder. Nothing is written."""
    changes = PendingMarks(folder)  # gathers decisions without saving them
    for path, is_live in _gradebooks(folder).items():
        with database.opened(path, folder.register.assignment) as book:
            _read_changes(changes, book, is_live)
    return _never_entered(changes)


def collect(folder: ResultsFolder) -> int:
    """Enter in the folder what people have entered in its gradebooks, and return the number of new decisions.

    If a gradebook still shows this folder, our notes in it are updated, so that the changes are not found again. In any
    other gradebook the notes are left alone. Say that this folder is a copy, and the gradebook shows the original
    folder. The original must still find the changes.
    """
    count = 0
    for path, is_live in _gradebooks(folder).items():
        with database.opened(path, folder.register.assignment) as book:
            changes = PendingMarks(folder)  # gathers decisions, which `decide` then saves
            new_notes = _read_changes(changes, book, is_live)
            count += folder.decide(_never_entered(changes))
            if not new_notes:
                continue
            shows_this_folder = is_live and not _is_foreign(folder, last_written.assignment_note(book))
            if shows_this_folder:
                with book.transaction():
                    for key, note in new_notes.items():
                        book.set_note(key, note)
    return count


def write(folder: ResultsFolder, home: Path, changed: list[FinalMark] | None = None) -> list[Message]:
    """Bring the gradebook in `home` up to date, making it if need be. Return what the instructor should be told.

    `changed` has the marks of the students to write. If it is None, the whole class is written, and `_take_over` first
    clears out this assignment's rows that belong to another class.
    """
    path = home / NAME
    if not path.exists():
        database.create(path)
    is_courses_gradebook = home != folder.path
    if is_courses_gradebook:  # remember its home, so that `_gradebooks` still finds it after the folder is moved
        folder.save_register(replace(folder.register, gradebook=str(home)))
    with database.opened(path, folder.register.assignment) as book:
        with book.transaction():
            messages = _take_over(folder, book, home) if changed is None else []
            _write_assignment(folder, book)
        finals = iter(folder.final_marks if changed is None else changed)
        # Each batch is one short transaction, so that the formgrader is never locked out for long.
        while batch := list(itertools.islice(finals, STUDENTS_PER_TRANSACTION)):
            with book.transaction():
                for final in batch:
                    _write_student(folder, book, home, final)
    return messages + _advice_on_config(folder, home)


def _never_entered(changes: PendingMarks) -> list[AnyDecision]:
    """Return the pending decisions, less those that the folder's log has ever had, even if they were undone since.

    A gradebook that we no longer write in goes on showing a change that was undone, which must not come back from it.
    """
    if not changes.decisions:
        return []
    logged_ids = {decision.id for decision in changes.folder.log}
    return [decision for decision in changes.decisions if decision.id not in logged_ids]


def _gradebooks(folder: ResultsFolder) -> dict[Path, bool]:
    """Return the path of each gradebook that may hold changes for this class, with whether it is live.

    A folder that is renamed or moved stops writing in the course's gradebook, which may still hold changes for it. So
    if the folder was ever shown in a course's gradebook, we also look in that gradebook's home and in the folder's
    parent. In those two places, a backup called `gradebook-<time>.db` counts too.
    """
    last_home = folder.register.gradebook  # "" if the folder was never shown in a course's gradebook
    former_homes = {folder.path.parent, Path(last_home)} if last_home else set()
    former = sorted(path for home in former_homes for path in home.glob("gradebook*.db"))
    live = [home / NAME for home in views(folder) if (home / NAME).exists()]
    return {path: path in live for path in former + live}


def _read_changes(changes: PendingMarks, book: Gradebook, is_live: bool) -> dict[str, StudentNote]:
    """Add to `changes` what people have entered in one gradebook since we wrote this class there.

    Return an updated note for each student who has changes, by their key. The caller stores these notes in the
    gradebook once the changes are in the folder.
    """
    folder = changes.folder
    assignment_note = last_written.assignment_note(book)
    if is_live:  # a due date may be set in nbgrader before we have written this class there
        changes.add(_new_deadline(folder, book, assignment_note))
    shows_this_class = assignment_note is not None and assignment_note.folder == folder.register.id
    if not shows_this_class:
        return {}
    notes = last_written.student_notes(book)
    new_notes = {}
    for key, now in book.entered().items():  # `now` is the student's marks and comments as the gradebook has them
        note = notes.get(key)  # their marks and comments as we last wrote them
        if note and note.differs(now):
            note.enter_changes(changes, now)  # adds a decision to `changes` for each difference
            new_notes[key] = note.with_collected(now)
    return new_notes


def _new_deadline(folder: ResultsFolder, book: Gradebook, note: AssignmentNote | None) -> Iterator[Deadline]:
    """Yield a new deadline if someone has set or removed the due date with nbgrader. The penalty stays as it is.

    `note` says what we last wrote in this gradebook, and is None if we never did. A due date that an earlier class left
    behind must not become this class's. So the gradebook's due date counts as newly set only in these cases:

    - There is a note, and it has another due date.
    - There is no note, and nobody was graded in the gradebook yet.
    """
    due = book.due()
    deadline = folder.class_list.deadline
    is_newly_set = (due != note.due) if note else not book.has_scores()
    if not is_newly_set or due == deadline.due:
        return
    shows_this_class = note is not None and note.folder == folder.register.id
    if due or shows_this_class:  # a removed due date counts only if the gradebook shows this class
        # Until the note is rewritten, the same due date gets the same id. So a change found twice is entered once.
        decision_id = files.digest(note.stamp if note else "", due)[:16]
        yield Deadline(
            due=due,
            zone=deadline.zone,
            penalty=deadline.penalty,
            grace=deadline.grace,
            via=last_written.VIA,
            id=decision_id,
        )


def _is_foreign(folder: ResultsFolder, note: AssignmentNote | None) -> bool:
    """Tell whether a gradebook's note shows that it was last written from something other than this folder.

    That is another class's folder, or a later state of this one, as when the folder was restored from a backup.
    """
    if note is None:
        return False
    # `note.decisions` is how long the folder's log of decisions was when we wrote the note. A log only ever grows.
    is_from_a_later_state = note.decisions > len(folder.log)
    return note.folder != folder.register.id or is_from_a_later_state


def _advice_on_config(folder: ResultsFolder, home: Path) -> list[Message]:
    """Advise adding our plugins to nbgrader_config.py, if this is the course's gradebook and the file lacks them."""
    config = home.parent / "nbgrader_config.py"
    is_courses_gradebook = home != folder.path
    if is_courses_gradebook and config.is_file() and b"ExportApp.plugin_class" not in config.read_bytes():
        return [message("nbgrader.config", path=str(config))]
    return []


def _take_over(folder: ResultsFolder, book: Gradebook, home: Path) -> list[Message]:
    """Remove this assignment's submissions that are not this class's from a gradebook, before the class is written.

    A gradebook is *foreign* if it shows another class, and then all its students are *strangers*. In any other
    gradebook, the strangers are the students for whom we have no note, since we did not write them.

    1. A student whom we wrote, and who is not in the class now, is always removed.
    2. The strangers are removed if the gradebook is foreign, or if one of them has a manual mark, a comment or an
       extension. A backup of the gradebook is made first, and a message that says so is returned.
    """
    assignment_note = last_written.assignment_note(book)
    written_keys = last_written.student_notes(book).keys()
    class_keys = {student.safe_id for student in folder.class_list.students}
    entered = book.entered()  # each student's manual marks, comments and extension, by key
    # If we never wrote here, any scores are those of a class that nbgrader itself graded.
    is_foreign = _is_foreign(folder, assignment_note) if assignment_note else book.has_scores()
    strangers = [key for key in entered if is_foreign or key not in written_keys]
    keys_to_remove = written_keys - class_keys  # rule 1
    messages = []
    a_stranger_has_entries = any(not entered[key].is_blank for key in strangers)
    if is_foreign or a_stranger_has_entries:  # rule 2
        copy = home / f"gradebook-{datetime.datetime.now():%Y%m%d-%H%M%S-%f}.db"
        files.write(copy, book.as_bytes())
        messages.append(message("nbgrader.taken-over", folder=str(folder.path), copy=str(copy)))
        keys_to_remove.update(strangers)
    book.set_lesson(folder.lesson)  # this looks up the assignment's id, which `remove_submission` needs
    for key in keys_to_remove:
        book.remove_submission(key)
        # Delete their autograded notebook too, unless a student of this class has the key and is about to overwrite it.
        if key not in class_keys:
            shutil.rmtree(autograded.path(home, folder.lesson.name, key).parent, ignore_errors=True)
    return messages


def _write_assignment(folder: ResultsFolder, book: Gradebook) -> None:
    """Write the lesson's cells and the due date, with a note of which folder they came from."""
    due = folder.class_list.deadline.due
    book.set_lesson(folder.lesson)
    book.set_due(due)
    note = AssignmentNote(folder=folder.register.id, decisions=len(folder.log), due=due, stamp=new_stamp())
    book.set_note(ASSIGNMENT_KEY, note)


def _write_student(folder: ResultsFolder, book: Gradebook, home: Path, final: FinalMark) -> None:
    """Write one student's marks, their autograded notebook and our note, unless those are up to date already.

    Nothing is written either if a person has changed the student's rows, and that change has not been collected yet.
    """
    key = final.student.safe_id
    note = last_written.student_notes(book, key).get(key)  # what we last wrote for them, or None
    now = book.entered(key).get(key)  # their marks and comments as the gradebook has them, or None
    if note and now and note.differs(now):
        return  # writing would wipe out the person's change before `collect` has read it
    feedback_digest = publish.sources(folder, final)  # a hash of all that the feedback is made from, such as the marks
    digest = files.digest(feedback_digest, final.submitted, final.student.extension)  # covers all that we would write
    notebook_path = autograded.path(home, folder.lesson.name, key)
    is_up_to_date = note and now and note.digest == digest and notebook_path.exists()
    if is_up_to_date:
        return
    entered = _as_entered(final)
    automatic = {question: score.automatic for question, score in final.scores.items()}
    points_to_lose = max(final.total_before_penalty or 0, 0)  # the total is None while it is not known
    penalty = min(final.penalty, points_to_lose)  # a larger penalty would make nbgrader show a total below 0
    # The note records which answers are shown, so that a mark from the formgrader is tied to what its marker saw.
    targets = {question: Target(score.submission, score.answer_digest) for question, score in final.scores.items()}
    autograded.write(notebook_path, folder, final)
    book.write_student(key, Computed(final.student.name, final.submitted, penalty, automatic), entered)
    book.set_note(key, StudentNote(final.student.id, targets, entered, digest, new_stamp()))


def _as_entered(final: FinalMark) -> Entered:
    """Return a student's extension, manual marks and comments, as the gradebook is to hold them.

    A question "needs manual grade" if it has no points yet, or if a doubt (a flag) is about it.
    """
    extension = datetime.timedelta(days=final.student.extension) / DAY  # rounded to microseconds, as in the gradebook
    entered = Entered(extension)
    in_doubt = {flag.subject for flag in final.flags}  # what each flag is about, such as a question
    for question, score in final.scores.items():
        manual_points = score.mark.points if score.mark else None
        extra_credit = score.mark.extra if score.mark else None
        needs_manual_grade = score.points is None or question in in_doubt  # `score.points` may be automatic ones
        entered.grades[question] = Grade(manual_points, extra_credit, needs_manual_grade)
        entered.comments[question] = score.comment
    return entered

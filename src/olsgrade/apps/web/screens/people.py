"""The screens about the class: who needs attention, the roster, and each student. `docs/people.md` has the rules.

A *flag*, which the screens call a doubt, is a reason why a person must look before a mark is final. A *control* is a
small form that settles a flag. A *version* is one of a student's submissions. An *enrolment* is a row of the roster,
matched to the student whose mark it gets.
"""

import functools
import io
from collections import defaultdict

from flask import Response, request, send_file, url_for

from olsgrade.apps.web import forms
from olsgrade.apps.web.screens.common import current_session, of_assignment, render_screen, respond_with_notice
from olsgrade.common.errors import DamagedError, UserError
from olsgrade.common.messages import Message
from olsgrade.grading.notebook import cells
from olsgrade.grading.notebook.answers import Answers
from olsgrade.results.marks.final_mark import FinalMark
from olsgrade.results.people import ids
from olsgrade.results.storage.folder import ResultsFolder
from olsgrade.teaching.marking import answer_changes
from olsgrade.teaching.reports import student_history, summary
from olsgrade.teaching.steps import deadline, mark, regrade, roster, students

CONTEXT_LINES = 3  # that are shown around each change in an answer

# For each control in `controls.html`, the keys of the flags that it settles. Any other flag is about a mark.
SETTLES = {
    "days": "days-unknown maybe-later newer-upload no-time not-listed other-zone unread-time",
    "notebooks": "several-notebooks section",
    "upload": "no-notebook other-file file-missing notebook-missing several-notebooks test-needs-module",
    "versions": "later-version newer-upload unknown-place",
    "namesakes": "namesakes",
    "rename": "claimants folder-name",
    "zero": "no-notebook",
    "remove": "draft unknown-status no-notebook",
    "extension": "former-extension",
    "regrade": "crashed no-record old-edition our-fault our-fault-on package-missing newer-function newer-syntax"
    " unknown-function test-needs-module",
    "download": "maybe-later newer-upload not-listed",
}


def controls_for(final: FinalMark) -> list[str]:
    """Return the names of the controls that settle at least one of the flags on this final mark."""
    flag_keys = {flag.key.removeprefix("doubt.") for flag in final.flags}
    return [control for control, settled_keys in SETTLES.items() if flag_keys.intersection(settled_keys.split())]


def count_answered(folder: ResultsFolder, copy_name: str) -> int:
    """Return how many exercises are answered in the notebook that is stored as `copy_name`. 0 if it is unreadable."""
    try:
        notebook = cells.read(folder.read_copy(copy_name))
        no_other_files: dict[str, bytes] = {}  # only the notebook itself is searched for answers
        # `copies` has a list of answers for each exercise, since a student may have answered in several cells.
        answers_by_exercise = Answers(folder.lesson, notebook, handed_in=no_other_files).copies
        return sum(1 for answers in answers_by_exercise.values() if answers)
    except (cells.UnreadableError, DamagedError):
        return 0


@of_assignment.context_processor
def _template_functions() -> dict[str, object]:
    """Return the functions that the templates of the controls call, by the names under which they call them."""
    return {
        "controls_for": controls_for,
        "count_answered": count_answered,
        "changed_answer": functools.partial(answer_changes.changed_lines, context=CONTEXT_LINES),
        "fall_of": summary.fall_of,  # says by how much a regrade would lower a mark
    }


@of_assignment.get("/attention")
def attention() -> str:
    """Show all that needs the instructor: flagged work, marks that a regrade would lower, and absent students."""
    with current_session().reading() as folder:
        about_marks = summary.marks_to_reconsider(folder)
        remarks = [*about_marks, *summary.about_the_roster(folder), *summary.about_leaks(folder)]
        return render_screen(
            "attention.html",
            folder=folder,
            class_list=folder.class_list,
            would_fall=summary.would_fall(folder),  # the handed-back marks that a regrade would lower
            # One remark lists the same marks as `would_fall`, so it is dropped.
            remarks=[remark for remark in remarks if remark.key != "closing.would-fall"],
        )


@of_assignment.post("/regrade")
def keep_or_lower() -> Response:
    """Keep or lower the handed-back marks that a regrade would lower: one student's or, if none is named, all."""
    student_id = forms.text("student") or None
    is_kept = forms.text("do") == "keep"
    return respond_with_notice(regrade.keep_or_lower(current_session(), student_id, is_kept))


@of_assignment.get("/students")
def everyone() -> str:
    """List all students who handed in work, with their marks, and then those on the roster who have no work."""
    with current_session().reading() as folder:
        class_list = folder.class_list
        # The roster's rows, by the id of the student whose mark they get. Those that match no work are under None.
        enrolments_of = defaultdict(list)
        for enrolment in class_list.roster.enrolments:
            enrolments_of[enrolment.marked_work_id].append(enrolment)
        return render_screen(
            "students.html",
            folder=folder,
            class_list=class_list,
            students=sorted(class_list.students_by_id.values(), key=lambda student: ids.natural_order(student.id)),
            without_work=sorted(enrolments_of[None], key=lambda enrolment: ids.natural_order(enrolment.roster_row.id)),
            enrolments_of=enrolments_of,
        )


@of_assignment.get("/student")
def student() -> str:
    """Show one student's mark and versions, and what was decided about them. That works for a removed student too."""
    with current_session().reading() as folder:
        chosen = folder.class_list.student(request.args["id"], removed_too=True)
        decided = list(student_history.decided(folder, chosen))
        return render_screen(
            "student.html", folder=folder, class_list=folder.class_list, student=chosen, decided=decided
        )


@of_assignment.get("/copy/<submission_id>/<int:file_index>")
def submitted_file(submission_id: str, file_index: int) -> Response:
    """Send the stored copy of one of a submission's files, as a download under the name that the student gave it."""
    with current_session().reading() as folder:
        submission = folder.class_list.submissions.get(submission_id)
        if submission is None or file_index >= len(submission.files):
            raise UserError("There is no such file in this results folder.")
        file = submission.files[file_index]
        base_name = file.name.rpartition("/")[2]
        printable_name = "".join(filter(str.isprintable, base_name))
        content = io.BytesIO(folder.read_copy(file.copy_name))
        return send_file(
            content, "application/octet-stream", as_attachment=True, download_name=printable_name or file.copy_name
        )


@of_assignment.post("/student")
def correct() -> Response:
    """Carry out the correction that a control asks for on one student, such as a new id or days late.

    A form on the student's own screen has the field `follow`, which asks to show the student again. A rename or a merge
    changes the student's id, so the new id is found by asking who now owns the student's last submission.
    """
    student_id = request.form["student"]
    # `_apply_correction` opens a nested `changing` block, which gets the same `folder` object and updates it.
    with current_session().changing() as folder:
        student_before = folder.class_list.student(student_id, removed_too=True)
        messages = _apply_correction(student_id, request.form["do"], forms.whole_number("version"))
        last_submission = student_before.versions_with_removed[-1]
        id_afterwards = folder.class_list.owner_ids[last_submission.id]  # the class list now has the correction in it
        go_to = url_for(".student", id=id_afterwards) if forms.is_ticked("follow") else ""
        return respond_with_notice(messages, go_to)


def _apply_correction(student_id: str, action: str, version: int | None) -> list[Message]:
    """Take the step that `action` names on one student, and return its messages.

    `version` is the number of the submission to choose, rename, merge or remove. If it is None, all of the student's
    submissions are renamed, merged or removed.
    """
    session = current_session()
    match action:
        case "stand" | "drop":  # both settle the flags, and "drop" also withdraws the manual marks in doubt
            return mark.resolve(session, student_id, drop_old_marks=action == "drop")
        case "zero":  # for a file that cannot be graded
            return mark.zero(session, student_id)
        case "days":
            days_late = forms.text("days") or deadline.WITHDRAW  # with an empty field, the LMS's time counts again
            return deadline.change(session, deadline.DeadlineOptions(late=[f"{student_id}={days_late}"]))
        case "choose":  # which version counts
            return students.choose(session, student_id, version or 0)  # a missing number is refused, as 0 is
        case "rename":
            return students.rename(session, student_id, version, forms.student_id("id"))
        case "merge":
            return students.merge(session, student_id, version, forms.student_id("id"))
        case "remove":
            return students.remove(session, student_id, version)
    raise UserError(f"There is no such step as {action!r}.")


@of_assignment.post("/roster")
def take_roster() -> Response:
    """Take in the uploaded grade sheet or list as the roster, beside the earlier ones or in their place."""
    with forms.temporary_files() as paths:
        sheet = roster.GivenSheet(
            paths[0],  # a form without a file has been refused already
            column=forms.text("column") or None,
            is_trusted=forms.is_ticked("trust"),
            replaces=forms.is_ticked("replace"),
        )
        no_absences = roster.AbsenceOptions()
        return respond_with_notice(roster.change(current_session(), sheet, no_absences))


@of_assignment.post("/attendance")
def attendance() -> Response:
    """Give 0 to one absent student or to all, excuse a student, take a 0 or an excuse back, or add to the roster.

    The form's field `do` says which one of these is meant.
    """
    action = request.form["do"]

    def student_if(wanted_action: str) -> list[str]:
        """Return a list of just the form's student if this is the action that was asked for, or else an empty one."""
        return [forms.student_id("student")] if action == wanted_action else []

    options = roster.AbsenceOptions(
        zero_absent=action == "zero-absent",
        zero=student_if("zero"),
        no_zero=student_if("no-zero"),
        excuse=student_if("excuse"),
        no_excuse=student_if("no-excuse"),
        add=student_if("add"),
    )
    no_sheet = None
    return respond_with_notice(roster.change(current_session(), no_sheet, options))

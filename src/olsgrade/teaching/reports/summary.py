"""Makes the messages with which a step ends: which marks moved, and what is left for the instructor to do.

`listing(key, items)` gives a heading with the items under it, or nothing if there are none. A student may have handed
in several versions, of which one counts. A flag is a reason why a person must look before a mark is final.
"""

import shlex
from collections.abc import Iterator, Mapping

from olsgrade.common.messages import LISTED, Message, listing, message
from olsgrade.common.rounding import rounded
from olsgrade.results.marks.final_mark import FinalMark
from olsgrade.results.people.class_list import ClassList
from olsgrade.results.people.submissions import Submission
from olsgrade.results.storage.folder import ResultsFolder
from olsgrade.teaching.reports.grades_csv import number
from olsgrade.teaching.similarity import search


def changes(before: Mapping[str, FinalMark], after: list[FinalMark]) -> list[Message]:
    """List whose points a grading run changed, question by question, and who handed in again with the same points.

    `before` is by student id. A student who is not in it is new, and is not listed.
    """
    moved = []
    resubmitted = []
    for new in after:
        old = before.get(new.student.id)
        if old is None:
            continue
        is_new_version = old.student.counting_version.id != new.student.counting_version.id
        if differences := _differences(old, new):
            key = "moved.new-version" if is_new_version else "moved.regraded"
            moved.append(message(key, student=new.student.label, changes=differences))
        elif is_new_version:
            resubmitted.append(new.student.label)
    return [*listing("grade.moved", moved), *listing("grade.resubmitted", resubmitted)]


def closing(folder: ResultsFolder) -> list[Message]:
    """Return the end of every step's report: who needs attention, what else is left to do, and where the marks are."""
    finals = folder.final_marks
    flagged = (
        message("list.doubts", who=final.student.label, doubts=[flag.message for flag in final.flags])
        for final in finals
        if final.flags
    )
    lines = listing("closing.flagged", flagged, most=LISTED) or [Message("closing.nobody")]
    lines += [*about_the_roster(folder), *lateness_warnings(folder.class_list, finals), *marks_to_reconsider(folder)]
    if unmarked := count_unmarked(finals):
        lines.append(message("closing.unmarked", count=unmarked, folder=shlex.quote(str(folder.path))))
    lines.append(
        message("closing.files", table=str(folder.path / "grades.csv"), report=str(folder.path / "index.html"))
    )
    return lines


def marks_to_reconsider(folder: ResultsFolder) -> list[Message]:
    """List the marks that hold nothing up, but on which the instructor may still want to act.

    Those are marks that a regrade would lower, late work that ends below an earlier version, and marks that have
    changed since the last export.
    """
    finals = {final.student.id: final for final in folder.final_marks}
    changed_since_export = (
        _old_and_new(enrolment.roster_row.label, exported, current)
        for enrolment, exported, current in folder.export_history.outdated(folder.class_list, finals)
    )
    advice = (_advice_on_earlier_version(folder, final) for final in finals.values())
    return [
        *listing("closing.would-fall", map(fall_of, would_fall(folder)), most=LISTED),
        *listing("closing.earlier-better", filter(None, advice)),
        *listing("closing.outdated", changed_since_export, most=LISTED),
    ]


def would_fall(folder: ResultsFolder) -> list[FinalMark]:
    """Return the handed-back marks that a regrade would lower, and on which the instructor has yet to decide.

    A mark's `lower_points` has each question on which the regrade gives fewer points than were handed back. A question
    stays in `lower_points` after the instructor chooses to keep the higher points, so it is also looked up in `kept`.
    """
    kept = folder.handed_back.kept  # what the instructor chose to keep, as pairs of a submission's id and a question
    return [
        final
        for final in folder.final_marks
        if any((final.student.counting_version.id, question) not in kept for question in final.lower_points)
    ]


def fall_of(final: FinalMark) -> Message:
    """Return a line that says by how much a regrade would lower this handed-back mark, and on which questions."""
    handed_back = final.automatic_points  # these stay at what was handed back until the instructor lowers them
    by_question = []
    loss = 0.0
    for question, lower in final.lower_points.items():
        by_question.append(_old_and_new(question, handed_back[question], lower))
        loss += handed_back[question] - lower
    return message("moved.would-fall", student=final.student.label, loss=number(loss), changes=by_question)


def earlier_versions(final: FinalMark) -> list[Submission]:
    """Return a late student's earlier versions, which might get a higher mark because they were less late.

    The list is empty if the version that counts has no penalty, or if the instructor has already chosen a version.
    """
    if not final.penalty or final.student.version_choice:
        return []
    return final.student.versions_up_to_counting[:-1]


def _advice_on_earlier_version(folder: ResultsFolder, final: FinalMark) -> Message | None:
    """Return a line that names the best earlier version of a late student, with the command that lets it count.

    Return None if no earlier version would end higher than the late one.
    """
    student = final.student
    alternatives = [folder.final_mark_with(student, version) for version in earlier_versions(final)]
    if not alternatives:
        return None
    best = max(alternatives, key=lambda alternative: _gain(final, alternative))
    gain = _gain(final, best)
    if gain <= 0:
        return None
    version_number = student.number(best.student.counting_version)  # in `best`, the earlier version counts
    command = shlex.join(["olsgrade", "student", str(folder.path), student.id, "--choose", str(version_number)])
    key = "closing.version-better" if best.has_record else "closing.version-ungraded"
    return message(key, who=student.label, number=version_number, points=gain, command=command)


def _gain(late: FinalMark, earlier: FinalMark) -> float:
    """Return how many points higher the earlier version ends than the late one, each after its own penalty.

    Only the questions that have points in both versions are summed. A sum less its penalty is never below 0. If the
    earlier version was never graded, only the penalties are compared.
    """
    if not earlier.has_record:
        return late.penalty - earlier.penalty
    earlier_sum = 0.0
    late_sum = 0.0
    for question, score in earlier.scores.items():
        late_points = late.scores[question].points
        if score.points is not None and late_points is not None:
            earlier_sum += score.points
            late_sum += late_points
    return rounded(max(earlier_sum - earlier.penalty, 0) - max(late_sum - late.penalty, 0))


def about_leaks(folder: ResultsFolder) -> list[Message]:
    """List the students who handed in the model answers, as the search for the last class report found them."""
    last_search = search.stored_report(folder)
    if not last_search:
        return []
    lines = (
        message("list.because", who=folder.class_list.owner(submission_id).label, reason=evidence)
        for submission_id, evidence in last_search.leaks.items()
    )
    return listing("grade.leaks", lines, most=LISTED)


def about_the_roster(folder: ResultsFolder) -> list[Message]:
    """List who handed in nothing, whose work is in doubt, work that matches nobody, and teams with several marks.

    An *enrolment* is a row of the roster, with the work that was matched to it. `is_zero` says that it was given a 0.
    """
    class_list = folder.class_list
    absent = (
        message("roster.gets-0", who=enrolment.roster_row.label) if enrolment.is_zero else enrolment.roster_row.label
        for enrolment in folder.absent
    )
    in_doubt = (
        message("list.because", who=enrolment.roster_row.label, reason=enrolment.reason_for_doubt)
        for enrolment in class_list.roster.in_doubt
    )
    unmatched = (class_list.students_by_id[student_id].label for student_id in class_list.roster.unmatched_work_ids)
    return [
        *listing("roster.absent", absent, most=LISTED),
        *listing("roster.in-doubt", in_doubt, most=LISTED),
        *listing("roster.strays", unmatched, most=LISTED),
        *listing("roster.split-teams", _split_teams(class_list), most=LISTED),
    ]


def lateness_warnings(class_list: ClassList, finals: list[FinalMark]) -> list[Message]:
    """Return warnings about extensions for ids that have not turned up, and about work whose lateness is unknown.

    Lateness is unknown if there is a due date, the work has no time, and the LMS does not say that it was on time.
    """
    unclaimed = (student_id for student_id, days in class_list.unclaimed_extensions.items() if days)
    warnings = listing("deadline.unclaimed", unclaimed, most=LISTED)
    # `is_marked_late` is False if the LMS says that the work was on time, and None if the LMS does not say.
    without_time = sum(final.days_late is None and final.is_marked_late is not False for final in finals)
    if class_list.deadline.due and without_time:
        warnings.append(message("deadline.timeless", count=without_time, students=len(finals)))
    return warnings


def count_unmarked(finals: list[FinalMark]) -> int:
    """Count the written answers that await a marker.

    A student is left out while any of their exercises has no points, which is when they have no total.
    """
    return sum(len(final.unmarked) for final in finals if final.total_before_penalty is not None)


def _differences(old: FinalMark, new: FinalMark) -> list[Message]:
    """Return a line for each question whose points differ. A question that one mark lacks has no points there."""
    lines = []
    for question in old.scores | new.scores:  # the questions of either
        old_points = old.scores[question].points if question in old.scores else None
        new_points = new.scores[question].points if question in new.scores else None
        if old_points != new_points:
            lines.append(_old_and_new(question, old_points, new_points))
    return lines


def _old_and_new(name: str, old: float | None, new: float | None) -> Message:
    """Return a line such as "gram 1.5 -> 0.75", for a question or a student. None is shown as "none", and 0 as "0"."""
    return message("moved.points", name=name, old=number(old) or "none", new=number(new) or "none")


def _split_teams(class_list: ClassList) -> Iterator[Message]:
    """Yield a line for each team that handed in work as a team, but whose members are not all marked on one work."""
    for team in class_list.roster.teams.holders:  # `teams` is an index by id, and `holders` lists every team in it
        # A member who also handed in work alone is marked on that work, and not on the team's.
        work_ids = {member.marked_work_id for member in team.enrolments if member.marked_work_id is not None}
        has_team_work = any(member.team_work_ids for member in team.enrolments)
        if len(work_ids) > 1 and has_team_work:
            yield message("list.because", who=team.name, reason=sorted(work_ids))

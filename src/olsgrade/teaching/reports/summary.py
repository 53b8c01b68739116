"""What a step reports when it has finished: what moved, and what is left to do."""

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
    """`before` is by student."""
    moved, resubmitted = [], []
    for new in (each for each in after if each.student.id in before):
        old = before[new.student.id]
        is_new_version = old.student.current.id != new.student.current.id
        if differences := list(_differences(old, new)):
            key = "moved.new-version" if is_new_version else "moved.regraded"
            moved.append(message(key, student=new.student.label, changes=differences))
        elif is_new_version:
            resubmitted.append(new.student.label)
    return [*listing("grade.moved", moved), *listing("grade.resubmitted", resubmitted)]


def closing(folder: ResultsFolder) -> list[Message]:
    finals = folder.finals
    flagged = (
        message("list.doubts", who=each.student.label, doubts=[flag.message for flag in each.flags])
        for each in finals
        if each.flags
    )
    said = listing("closing.flagged", flagged, most=LISTED) or [Message("closing.nobody")]
    said += [*about_the_roster(folder), *about_time(folder.class_list, finals), *second_thoughts(folder)]
    if waiting := count_unmarked(finals):
        said.append(message("closing.unmarked", count=waiting, folder=shlex.quote(str(folder.path))))
    return [
        *said,
        message("closing.files", table=str(folder.path / "grades.csv"), report=str(folder.path / "index.html")),
    ]


def second_thoughts(folder: ResultsFolder) -> list[Message]:
    """Marks that are final, and that the instructor may still want to act on."""
    finals = {final.student.id: final for final in folder.finals}
    outdated = (
        _old_and_new(enrolment.roster_row.label, then, now)
        for enrolment, then, now in folder.exported.outdated(folder.class_list, finals)
    )
    better = (each for final in finals.values() for each in _better_earlier(folder, final))
    return [
        *listing("closing.would-fall", map(fall_of, would_fall(folder)), most=LISTED),
        *listing("closing.earlier-better", better),
        *listing("closing.outdated", outdated, most=LISTED),
    ]


def would_fall(folder: ResultsFolder) -> list[FinalMark]:
    """Return the marks that a regrade would lower, and that the instructor has not yet kept or lowered."""
    kept = folder.handed_back.kept
    return [
        final
        for final in folder.finals
        if any((final.student.current.id, question) not in kept for question in final.lower_points)
    ]


def fall_of(final: FinalMark) -> Message:
    """Say by how much the regrade would lower this mark, and on which questions."""
    sent = final.automatic_points
    changes = [_old_and_new(question, sent[question], points) for question, points in final.lower_points.items()]
    loss = sum(sent[question] - points for question, points in final.lower_points.items())
    return message("moved.would-fall", student=final.student.label, loss=number(loss), changes=changes)


def earlier_versions(final: FinalMark) -> list[Submission]:
    """Those that might end above a late one, unless the instructor has chosen already."""
    return final.student.so_far[:-1] if final.penalty and not final.student.choice else []


def _better_earlier(folder: ResultsFolder, final: FinalMark) -> Iterator[Message]:
    """They are compared on the questions that both have a mark for."""
    student, earlier = final.student, [folder.final_with(final.student, each) for each in earlier_versions(final)]

    def gain(other: FinalMark) -> float:
        pairs = ((score.points, final.scores[name].points) for name, score in other.scores.items())
        both = [(then, now) for then, now in pairs if then is not None and now is not None]
        ends = (sum(points) - each.penalty for each, *points in zip((other, final), *both, strict=True))
        then, now = (max(end, 0) for end in ends)
        return rounded(then - now) if other.has_record else final.penalty - other.penalty

    if earlier and gain(best := max(earlier, key=gain)) > 0:
        place = student.number(best.student.current)
        command = shlex.join(["olsgrade", "student", str(folder.path), student.id, "--choose", str(place)])
        key = "closing.version-better" if best.has_record else "closing.version-ungraded"
        yield message(key, who=student.label, number=place, points=gain(best), command=command)


def about_leaks(folder: ResultsFolder) -> list[Message]:
    """As the last class report has it."""
    found = search.kept(folder)
    leaks = (
        message("list.because", who=folder.class_list.owner(each).label, reason=what)
        for each, what in (found.leaks.items() if found else ())
    )
    return listing("grade.leaks", leaks, most=LISTED)


def about_the_roster(folder: ResultsFolder) -> list[Message]:
    """List those who handed in nothing, and the work that the roster leaves in doubt."""
    class_list = folder.class_list
    absent, in_doubt = folder.absent, class_list.roster.in_doubt
    labels = (
        message("roster.gets-0", who=enrolment.roster_row.label) if enrolment.is_zero else enrolment.roster_row.label
        for enrolment in absent
    )
    unclear = (message("list.because", who=enrolment.roster_row.label, reason=enrolment.flag) for enrolment in in_doubt)
    return [
        *listing("roster.absent", labels, most=LISTED),
        *listing("roster.in-doubt", unclear, most=LISTED),
        *listing("roster.strays", (class_list.everyone[each].label for each in class_list.roster.strays), most=LISTED),
        *listing("roster.split-teams", _split_teams(class_list), most=LISTED),
    ]


def about_time(class_list: ClassList, finals: list[FinalMark]) -> list[Message]:
    said = listing("deadline.unclaimed", (who for who, days in class_list.unclaimed.items() if days), most=LISTED)
    timeless = sum(each.days_late is None and each.is_marked_late is not False for each in finals)
    if class_list.deadline.due and timeless:
        said.append(message("deadline.timeless", count=timeless, students=len(finals)))
    return said


def _differences(old: FinalMark, new: FinalMark) -> Iterator[Message]:
    for name in old.scores | new.scores:
        then, now = (each.scores[name].points if name in each.scores else None for each in (old, new))
        if then != now:
            yield _old_and_new(name, then, now)


def _old_and_new(name: str, old: float | None, new: float | None) -> Message:
    return message("moved.points", name=name, old=number(old) or "none", new=number(new) or "none")


def count_unmarked(finals: list[FinalMark]) -> int:
    return sum(len(final.unmarked) for final in finals if final.total is not None)


def _split_teams(class_list: ClassList) -> Iterator[Message]:
    for team in class_list.roster.teams.items:
        works = sorted({enrolment.student_id for enrolment in team.enrolments if enrolment.student_id is not None})
        if len(works) > 1 and any(enrolment.of_team for enrolment in team.enrolments):
            yield message("list.because", who=team.name, reason=works)

"""The steps of marking by hand: making packets, importing marks, letting marks stand, and writing the reports.

A packet is the marking screen as one file, for another marker. The rules are in `docs/people.md`, under "Which mark
counts". Each step returns what to tell the instructor.

`session.changing` locks the results folder, and `folder.decide` adds decisions, such as marks, to its log.
`session.publish` writes grades.csv and the pages again, and `session.finish_step` also says what is left to do.
"""

from collections import Counter
from pathlib import Path

from olsgrade.common.errors import UserError
from olsgrade.common.messages import LISTED, Message, listing, message
from olsgrade.results.decisions.log import AnyDecision
from olsgrade.results.decisions.on_marks import Comment, Mark
from olsgrade.results.marks import corrections
from olsgrade.results.storage.folder import ResultsFolder
from olsgrade.teaching.marking import answer_changes, csv_marks, packet_marks, packets
from olsgrade.teaching.marking.pending_marks import PendingMarks
from olsgrade.teaching.steps.session import WAIT, ResultsSession


def pack(session: ResultsSession, count: int, by_question: bool) -> list[Message]:
    """Write `count` packets, which divide the marking by question or else by student."""
    with session.changing() as folder:
        return [*packets.write(folder, count, by_question), *session.publish()]


def import_marks(session: ResultsSession, paths: list[Path]) -> list[Message]:
    """Enter the marks and comments in CSV files and in files saved from packets. If any is refused, enter none."""
    packet_files = [path for path in paths if packet_marks.is_saved_from_a_packet(path)]
    csv_files = [path for path in paths if path not in packet_files]
    with session.changing() as folder:
        pending = PendingMarks(folder)  # gathers the decisions from all the files, without storing any
        about_csv_files = csv_marks.enter(pending, csv_files)
        about_packets = packet_marks.enter(pending, packet_files)
        folder.decide(pending.decisions)
        count_by_type = Counter(map(type, pending.decisions))
        return [
            message("import.entered", marks=count_by_type[Mark], comments=count_by_type[Comment]),
            *about_csv_files,
            *about_packets,
            *listing("import.not-counted", _not_counted(folder, pending.decisions), most=LISTED),
            *session.finish_step(),
        ]


def resolve(session: ResultsSession, student: str, drop_old_marks: bool) -> list[Message]:
    """Settle the doubts about a student by letting their marks stand.

    A doubt keeps the student's mark from being final, as when an answer was changed after it was marked. With
    `drop_old_marks`, the markers' marks that are in doubt are dropped instead of kept.
    """
    with session.changing() as folder:
        final = folder.final_mark(folder.class_list.student(student))
        in_doubt = answer_changes.marks_in_doubt(folder, final)
        remarks = listing("resolve.dropped" if drop_old_marks else "resolve.kept", in_doubt)
        decisions = corrections.resolve(final, folder.marking_scheme, drop_old_marks)
        new_decision_count = folder.decide(decisions)
        if new_decision_count == 0:
            remarks = [message("resolve.nothing", student=final.student.id)]
        return [*remarks, *session.finish_step()]


def zero(session: ResultsSession, student: str) -> list[Message]:
    """Give a student 0 for each question that has no points.

    That is allowed only if their files were graded, and the grader found no notebook among them.
    """
    with session.changing() as folder:
        final = folder.final_mark(folder.class_list.student(student))
        record = folder.record_or_blank(final.student.counting_version)  # the grader's, on the upload that counts
        notebook_name = record.findings.file  # empty if none was found
        is_graded = final.has_record
        if notebook_name or not is_graded:
            raise UserError(f"{final.student.id} has a notebook, or is not graded yet. Enter their marks one by one.")
        folder.decide(corrections.zero(final, folder.marking_scheme))
        return session.finish_step()


def report(session: ResultsSession, everything: bool = True, wait: float = WAIT) -> list[Message]:
    """Write grades.csv and the pages again, with whatever was entered in nbgrader meanwhile.

    Without `everything`, a page that is up to date is left alone. `wait` is the seconds to wait for the folder's lock.
    """
    with session.changing(wait=wait):
        return session.finish_step(everything)


def _not_counted(folder: ResultsFolder, imported: list[AnyDecision]) -> list[Message]:
    """Return a line for each imported mark or comment that does not count, with the reason.

    Either the student has changed the answer since the marker saw it, or another marker's mark or comment stands.
    """
    lines = []
    for decision in imported:
        # A decision that `withdraws` only takes an earlier one back, so there is nothing of it to count.
        if not isinstance(decision, Mark | Comment) or decision.withdraws:
            continue
        student = folder.class_list.owner(decision.submission)
        if not student.versions:  # the student was removed
            continue
        score = folder.final_mark(student).scores[decision.question]
        fields = {"student": student.id, "question": decision.question, "by": decision.by}
        losing_mark_ids = [mark.id for mark in score.disagreeing_marks]  # these differ from the mark that counts
        if not score.is_subject_of(decision):  # it was given on another answer than the one that counts now
            lines.append(message("import.changed-answer", **fields))
        elif decision.id in losing_mark_ids:
            lines.append(message("import.other-mark", **fields))
        elif isinstance(decision, Comment) and decision.text in score.other_comments:  # the student is not shown those
            lines.append(message("import.other-comment", **fields))
    return list(dict.fromkeys(lines))  # each only once

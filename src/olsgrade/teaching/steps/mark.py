"""Marking by hand: packets, imported marks, changes on the page, and letting marks stand."""

from collections import Counter
from collections.abc import Iterator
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
    with session.changing() as folder:
        return [*packets.write(folder, count, by_question), *session.publish()]


def import_marks(session: ResultsSession, paths: list[Path]) -> list[Message]:
    """From CSV files and markers' saved files: all of them, or none."""
    from_markers = [path for path in paths if packet_marks.is_one(path)]
    with session.changing() as folder:
        pending = PendingMarks(folder)
        of_sheets = csv_marks.enter(pending, [path for path in paths if path not in from_markers])
        of_packets = packet_marks.enter(pending, from_markers)
        folder.decide(pending.decisions)
        counts = Counter(map(type, pending.decisions))
        return [
            message("import.entered", marks=counts[Mark], comments=counts[Comment]),
            *of_sheets,
            *of_packets,
            *listing("import.not-counted", dict.fromkeys(_not_counted(folder, pending.decisions)), most=LISTED),
            *session.close(),
        ]


def resolve(session: ResultsSession, student: str, drop_old_marks: bool) -> list[Message]:
    with session.changing() as folder:
        final = folder.final(folder.class_list.student(student))
        settled = answer_changes.marks_in_doubt(folder, final)
        said = listing("resolve.dropped" if drop_old_marks else "resolve.kept", settled)
        is_news = folder.decide(corrections.resolve(final, folder.scheme, drop_old_marks))
        return [*(said if is_news else [message("resolve.nothing", student=final.student.id)]), *session.close()]


def zero(session: ResultsSession, student: str) -> list[Message]:
    with session.changing() as folder:
        final = folder.final(folder.class_list.student(student))
        if not final.has_record or folder.record_or_blank(final.student.current).findings.file:
            raise UserError(f"{final.student.id} has a notebook, or is not graded yet. Enter their marks one by one.")
        folder.decide(corrections.zero(final, folder.scheme))
        return session.close()


def report(session: ResultsSession, everything: bool = True, wait: float = WAIT) -> list[Message]:
    with session.changing(wait=wait):
        return session.close(everything)


def _not_counted(folder: ResultsFolder, decisions: list[AnyDecision]) -> Iterator[Message]:
    for each in decisions:
        if (
            isinstance(each, Mark | Comment)
            and not each.withdraws
            and (student := folder.class_list.owner(each.submission)).versions
        ):
            score = folder.final(student).scores[each.question]
            fields = {"student": student.id, "question": each.question, "by": each.by}
            if not score.is_subject_of(each):
                yield message("import.changed-answer", **fields)
            elif any(rival.id == each.id for rival in score.rivals):
                yield message("import.other-mark", **fields)
            elif isinstance(each, Comment) and each.text in score.other_comments:
                yield message("import.other-comment", **fields)

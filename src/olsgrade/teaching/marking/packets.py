"""Writes the marking page as files for other markers, with the written answers that still await a mark."""

from collections import defaultdict

from msgspec.structs import replace

from olsgrade.common import files
from olsgrade.common.errors import UserError
from olsgrade.common.messages import Message, message
from olsgrade.results.marks.entering import ManualMark
from olsgrade.results.storage.folder import ResultsFolder
from olsgrade.teaching.marking import board, page
from olsgrade.teaching.marking.answer_html import AnswerRenderer
from olsgrade.teaching.marking.board import Board, BoardAnswer, BoardBuilder, BoardQuestion
from olsgrade.teaching.marking.pending_marks import PendingMarks

MOST = 100
AnswerGroups = list[list[BoardAnswer]]  # identical answers stay together


def write(folder: ResultsFolder, count: int, by_question: bool) -> list[Message]:
    if count > MOST:
        raise UserError(f"There can be at most {MOST} packets.")
    questions = [each for each in BoardBuilder(folder).board().questions if each.is_by_hand and _unmarked_groups(each)]
    if not questions:
        raise UserError("No written answer awaits marking, so there is nothing to pack.")
    pending = PendingMarks(folder)
    for question in questions:
        pending.adopt_rubric(question.name)  # so that the markers' ticks keep their meaning
    folder.decide(pending.decisions)
    paths = [folder.path / "marking" / f"packet-{number}.html" for number in range(1, count + 1)]
    said = []
    for path, share in zip(paths, _shares(questions, count, by_question), strict=True):
        files.write(path, _packet(folder, path.stem, share))
        sizes = [f"{each.name} ({len(each.answers)})" for each in share]
        said.append(message("pack.packet", path=str(path), share=sizes or Message("pack.empty")))
    for earlier in set(folder.path.glob("marking/packet-*.html")) - set(paths):
        earlier.unlink()
    return [*said, Message("pack.next")]


def _unmarked_groups(question: BoardQuestion) -> AnswerGroups:
    alike = defaultdict(list)
    for answer in question.answers:
        if answer.automatic is None and answer.given == ManualMark() and not answer.is_unread:
            alike[answer.content].append(answer)
    return list(alike.values())


def _shares(questions: list[BoardQuestion], count: int, by_question: bool) -> list[list[BoardQuestion]]:
    """By question, each marker gets whole questions, or a part of one if there are more markers than questions."""
    shares: list[list[BoardQuestion]] = [[] for _ in range(count)]
    dealt = 0
    for number, question in enumerate(questions):
        markers = shares[number % count :: len(questions)] if by_question else shares
        groups, start = _unmarked_groups(question), 0
        for turn, share in enumerate(markers):
            size = len(groups[(turn - dealt) % len(markers) :: len(markers)])
            dealt_now, start = groups[start : start + size], start + size  # so those that are alike have one marker
            if dealt_now:
                share.append(
                    replace(question, answers=[_bare(each) for alike in dealt_now for each in alike], objections=[])
                )
        dealt += len(groups)
    return shares


def _bare(answer: BoardAnswer) -> BoardAnswer:
    """Doubts and earlier comments may name the student."""
    return BoardAnswer(answer.target, answer.content, ManualMark(), unmarked_at=answer.unmarked_at)


def _packet(folder: ResultsFolder, name: str, questions: list[BoardQuestion]) -> bytes:
    class_list, reader, contents = folder.class_list, AnswerRenderer(folder), {}
    for question in questions:
        for alike in _unmarked_groups(question):
            authors = [class_list.owner(each.target.submission) for each in alike]
            record = folder.record(authors[0].current)
            contents[alike[0].content] = reader.html(record, question.name, authors) if record else ""
    assignment = folder.register.assignment
    data = {
        "name": f"{assignment}-{name}",
        "folder": folder.register.id,
        "format": files.FORMAT,
        "journal": files.digest(folder.register.id)[:16],  # so a marker's work outlasts the packet that it was done in
        "board": Board(questions, rendered=dict(board.rendered(questions))),
        "contents": contents,
    }
    return page.html(assignment, data, is_packet=True)

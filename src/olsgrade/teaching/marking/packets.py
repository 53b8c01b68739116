"""Writes packets: the marking page as a file for each assistant, with a portion of the unmarked written answers.

A board is the data that the marking page shows: the questions, each with its answers. Identical answers have the same
`content` there. They form a group, which goes to one marker and is marked once.
"""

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

MAX_PACKETS = 100
Portion = list[BoardQuestion]  # one marker's questions, each with only that marker's answers


def write(folder: ResultsFolder, count: int, by_question: bool) -> list[Message]:
    """Write `count` packets in the folder's `marking/`, in place of any earlier ones, and say what each holds.

    With `by_question`, a marker gets whole questions where that is possible. Otherwise they get a part of each.
    """
    if count > MAX_PACKETS:
        raise UserError(f"There can be at most {MAX_PACKETS} packets.")
    all_questions = BoardBuilder(folder).board().questions
    questions = [question for question in all_questions if question.is_by_hand and _unmarked_groups(question)]
    if not questions:
        raise UserError("No written answer awaits marking, so there is nothing to pack.")
    # Each question's rubric is stored now, so that a later edit of the solution cannot change what a tick means.
    pending = PendingMarks(folder)
    for question in questions:
        pending.adopt_rubric(question.name)
    folder.decide(pending.decisions)
    paths = [folder.path / "marking" / f"packet-{number}.html" for number in range(1, count + 1)]
    messages = []
    for path, portion in zip(paths, _portions(questions, count, by_question), strict=True):
        files.write(path, _packet(folder, path.stem, portion))
        sizes = [f"{question.name} ({len(question.answers)})" for question in portion]
        messages.append(message("pack.packet", path=str(path), share=sizes or Message("pack.empty")))
    for leftover in set(folder.path.glob("marking/packet-*.html")) - set(paths):
        leftover.unlink()
    return [*messages, Message("pack.next")]


def _unmarked_groups(question: BoardQuestion) -> list[list[BoardAnswer]]:
    """Return the groups of identical answers that could be read, and have neither an automatic nor a manual mark."""
    groups = defaultdict(list)
    for answer in question.answers:
        is_unmarked = answer.automatic is None and answer.given == ManualMark()  # an empty mark stands for none
        if is_unmarked and not answer.is_unread:
            groups[answer.content].append(answer)
    return list(groups.values())


def _portions(questions: list[BoardQuestion], count: int, by_question: bool) -> list[Portion]:
    """Divide the unmarked answers among `count` markers, and return each marker's portion.

    Normally every question is split among all markers. With `by_question`, the questions are dealt out in turn:

    - 2 markers and 3 questions: marker 0 gets the first and the third question, and marker 1 the second.
    - 5 markers and 2 questions: markers 0, 2 and 4 split the first question, and markers 1 and 3 the second.

    A marker gets a consecutive run of a question's groups, since the board has put answers that are alike side by side.
    """
    portions: list[Portion] = [[] for _ in range(count)]
    groups_dealt = 0
    for number, question in enumerate(questions):
        if by_question:
            first_marker = number % count
            receivers = portions[first_marker :: len(questions)]  # with 5 markers and 2 questions: 0, 2, 4 or 1, 3
        else:
            receivers = portions
        groups = _unmarked_groups(question)
        start = 0
        sizes = _even_sizes(len(groups), len(receivers), groups_dealt)
        for portion, size in zip(receivers, sizes, strict=True):
            answers = [_anonymous(answer) for group in groups[start : start + size] for answer in group]
            if answers:  # `objections` are other markers' edits to the rubric, which only the instructor sees
                portion.append(replace(question, answers=answers, objections=[]))
            start += size
        groups_dealt += len(groups)
    return portions


def _even_sizes(groups: int, markers: int, dealt_before: int) -> list[int]:
    """Return how many groups each marker gets if they are dealt like cards, going on where the last question stopped.

    So the spare groups do not always go to the first marker. 4 groups for 3 markers give [2, 1, 1] at the start, and
    [1, 2, 1] if 4 were `dealt_before`.
    """
    sizes = [0] * markers
    for turn in range(dealt_before, dealt_before + groups):
        sizes[turn % markers] += 1
    return sizes


def _anonymous(answer: BoardAnswer) -> BoardAnswer:
    """Return an unmarked answer without its doubts and earlier comments, which may name the student.

    `unmarked_at` is kept, and says when the answer's last mark was taken away. The marker's browser may still hold that
    mark from an earlier packet, so the new packet ignores any mark that is older than `unmarked_at`.
    """
    return BoardAnswer(answer.target, answer.content, given=ManualMark(), unmarked_at=answer.unmarked_at)


def _packet(folder: ResultsFolder, name: str, portion: Portion) -> bytes:
    """Return the HTML file of one packet, which holds the marking page and the text of all the portion's answers."""
    renderer = AnswerRenderer(folder)
    html_by_content = {}
    for question in portion:
        for group in _unmarked_groups(question):
            authors = [folder.class_list.owner(answer.target.submission) for answer in group]
            record = folder.record(authors[0].counting_version)  # the answers are identical, so any author's will do
            # The renderer blacks out all the authors' names. There is no record if the grader's findings were lost.
            html_by_content[group[0].content] = renderer.html(record, question.name, authors) if record else ""
    assignment = folder.register.assignment
    data = {
        "name": f"{assignment}-{name}",
        "folder": folder.register.id,
        "format": files.FORMAT,
        # The browser stores the marker's changes under this name. The name is the same in all of a folder's packets, so
        # a marker who opens a new packet still has the changes that they made in an earlier packet.
        "journal": files.digest(folder.register.id)[:16],
        "board": Board(portion, rendered=board.typeset_texts(portion)),
        "contents": html_by_content,
    }
    return page.html(assignment, data, is_packet=True)

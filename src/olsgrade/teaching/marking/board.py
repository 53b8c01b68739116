"""Where the whole class stands, as the marking page is sent it. The answers themselves are in `answer_html.py`."""

import datetime
from collections.abc import Collection, Iterator
from typing import NamedTuple

import msgspec

from olsgrade.common import files
from olsgrade.common.flags import Flag
from olsgrade.grading.findings import AnyResult
from olsgrade.grading.notebook.questions import Question
from olsgrade.results.decisions.on_marks import Mark
from olsgrade.results.marks.entering import ManualMark
from olsgrade.results.marks.final_mark import FinalMark
from olsgrade.results.marks.scores import QuestionScore
from olsgrade.results.storage import model_answers
from olsgrade.results.storage.folder import ResultsFolder
from olsgrade.results.storage.model_answers import ModelAnswer
from olsgrade.teaching.marking import answer_changes, answer_order, rubric, unexplained
from olsgrade.teaching.marking.answer_html import AnswerRenderer
from olsgrade.teaching.marking.changes import Target
from olsgrade.teaching.reports import markup
from olsgrade.teaching.reports.rendering import prose


class FlagText(msgspec.Struct):
    """A flag, in words."""

    id: str
    cause: str
    step: str
    question: str = ""  # whose mark it is about


class MarkOption(msgspec.Struct):
    """One of the marks between which a person must choose."""

    by: str
    given: ManualMark
    comment: str  # its marker's
    earlier: str  # the submission that it was given on, if the answer has changed since


class BoardAnswer(msgspec.Struct, omit_defaults=True):
    target: Target
    content: str  # the same for identical answers that are marked by hand, and for those alone
    given: ManualMark
    comment: str = ""
    automatic: float | None = None
    extra: float | None = None
    is_unread: bool = False
    awaits_file: bool = False  # it is unread, and nobody has chosen to mark that submission by hand
    mistake: str = ""  # its key
    is_unexplained: bool = False  # it is wrong, nothing was found, and nobody has marked it or let it stand
    engines: float | None = None  # the automatic points before any share of the instructor's
    flags: list[FlagText] = []
    options: list[MarkOption] = []
    other_comments: list[str] = []
    changed_lines: list[str] = []  # since its mark was given
    unmarked_at: datetime.datetime | None = None  # when its last mark was taken away


class BoardRubricItem(msgspec.Struct):
    """An item of a rubric."""

    id: str
    text: str
    points: float


class BoardQuestion(msgspec.Struct):
    """A question, with everyone's answers."""

    name: str
    title: str
    out_of: float
    is_by_hand: bool
    is_code: bool
    prompt: str  # HTML
    model: str  # code, or else HTML
    rubric: list[BoardRubricItem]
    objections: list[str]
    shares: dict[str, float]  # the instructor's, by mistake
    mistakes: dict[str, str]  # the HTML of their titles
    answers: list[BoardAnswer]


class FlaggedStudent(msgspec.Struct):
    submission: str
    flags: list[FlagText]
    can_stand: bool  # letting the marks stand would settle something
    has_old_marks: bool


class Board(msgspec.Struct):
    questions: list[BoardQuestion]
    students: dict[str, str] = {}  # by submission
    flagged: list[FlaggedStudent] = []
    rendered: dict[str, str] = {}  # the HTML of rubric items and comments, by their text


class _Known(NamedTuple):
    final: FinalMark
    answers: dict[str, BoardAnswer]  # by question
    texts: dict[str, str]  # of those that are marked by hand


class BoardBuilder:
    """Makes a folder's board, and reads a student's record again only when their mark has changed."""

    def __init__(self, folder: ResultsFolder) -> None:
        self.folder = folder
        self._renderer = AnswerRenderer(folder)
        self._known: dict[str, _Known] = {}  # by student

    def board(self) -> Board:
        """A student who has no record yet, as while `grade` runs, is left out."""
        folder, models = self.folder, model_answers.stored_in(self.folder)
        finals = [each for each in folder.finals if each.has_record]
        everyone = list(map(self._student_answers, finals))
        by_hand_first = sorted(folder.lesson.questions.values(), key=lambda each: not each.kind.is_by_hand)
        sections = [_section(folder, each, models[each.name], everyone) for each in by_hand_first]
        return Board(
            questions=sections,
            students={each.student.current.id: each.student.label for each in finals},
            flagged=[_flagged(each) for each in finals if each.flags],
            rendered=dict(rendered(sections)),
        )

    def _student_answers(self, final: FinalMark) -> _Known:
        student = final.student
        if student.id not in self._known or self._known[student.id].final is not final:
            results = self.folder.record_or_blank(student.current).findings.by_name
            questions = self.folder.lesson.questions.values()
            answers = {
                question.name: self._answer(final, question, results.get(question.name)) for question in questions
            }
            texts = {
                each.name: results[each.name].text
                for each in questions
                if each.kind.is_by_hand and each.name in results
            }
            self._known[student.id] = _Known(final, answers, texts)
        return self._known[student.id]

    def _answer(self, final: FinalMark, question: Question, result: AnyResult | None) -> BoardAnswer:
        score = final.scores[question.name]
        is_groupable = question.kind.is_by_hand and result and result.text
        mark = None if score.is_stale else score.mark
        flags = (result.flag if result and result.flag in final.flags else None, score.flag)
        changed_lines = answer_changes.changed_lines(self.folder, score)
        withdrawals = (said.at for said in score.said if isinstance(said, Mark) and said.withdraws)
        return BoardAnswer(
            target=Target(score.submission, score.answer),
            content=files.digest(score.question, "" if is_groupable else score.submission, score.answer)[:16],
            given=ManualMark.from_mark(mark) if mark else ManualMark(),
            comment=score.comment,
            automatic=score.automatic,
            extra=mark.extra if mark else None,
            is_unread=not score.answer,
            awaits_file=not score.answer and final.total is None,
            mistake=result.mistake.key if result and result.mistake and result.score is not None else "",
            is_unexplained=unexplained.is_unseen(final, question.name),
            engines=result.score if result else None,
            flags=[flag_text(flag) for flag in flags if flag],
            options=_options(score),
            other_comments=score.other_comments,
            changed_lines=[self._renderer.blackout([final.student])(line, ()) for line in changed_lines],
            unmarked_at=max(withdrawals, default=None),
        )


def flag_text(flag: Flag, questions: Collection[str] = ()) -> FlagText:
    return FlagText(" ".join(flag.identity), flag.cause, flag.step, flag.subject if flag.subject in questions else "")


def rendered(sections: list[BoardQuestion]) -> Iterator[tuple[str, str]]:
    for section in sections:
        texts = {*(each.text for each in section.rubric), *(each.comment for each in section.answers)}
        yield from ((text, str(markup.as_typed(text))) for text in sorted(texts) if text)


def _section(folder: ResultsFolder, question: Question, model: ModelAnswer, everyone: list[_Known]) -> BoardQuestion:
    name, kind, scheme = question.name, question.kind, folder.scheme
    mistakes = {found.key: found for each in everyone if (found := each.final.mistakes.get(name))}
    objections = (
        f"{each.by} wanted “{each.text}” for {each.points:g}." if each.text else f"{each.by} wanted an item removed."
        for each in scheme.objections(name)
    )
    return BoardQuestion(
        name=name,
        title=question.title,
        out_of=question.points,
        is_by_hand=kind.is_by_hand,
        is_code=kind.is_code,
        prompt=str(markup.question(folder.lesson, name)),
        model=model.text if kind.is_code else str(markup.render_shared(model.text, model.pictures)),
        rubric=[BoardRubricItem(each.item, each.text, each.points) for each in rubric.current(scheme, name, model)],
        objections=list(objections),
        shares={mistake: share for (asked, mistake), share in scheme.shares.items() if asked == name},
        mistakes={key: str(prose(mistake.title)) for key, mistake in mistakes.items()},
        answers=_in_order(name, everyone),
    )


def _in_order(question: str, everyone: list[_Known]) -> list[BoardAnswer]:
    """By what they say, and not by whose they are."""
    texts = dict(
        sorted(
            {
                each.answers[question].content: each.texts[question] for each in everyone if each.texts.get(question)
            }.items()
        )
    )
    contents = list(texts)
    ranks = {contents[place]: rank for rank, place in enumerate(answer_order.by_likeness(tuple(texts.values())))}
    answers = (each.answers[question] for each in everyone)
    return sorted(answers, key=lambda each: (ranks.get(each.content, len(ranks)), each.content))


def _options(score: QuestionScore) -> list[MarkOption]:
    marks = [score.mark, *score.rivals] if score.mark and score.flag else []
    comments = {(each.by, each.marker): each.text for each in score.comments}
    earlier = score.mark.submission if score.mark and score.is_stale else ""
    if earlier and not score.rivals:  # a lone mark keeps its comment, whoever wrote that
        comments = {(mark.by, mark.marker): score.comment or score.earlier_comment for mark in marks}
    return [
        MarkOption(mark.by, ManualMark.from_mark(mark), comments.get((mark.by, mark.marker), ""), earlier)
        for mark in marks
    ]


def _flagged(final: FinalMark) -> FlaggedStudent:
    has_old_marks = any(score.flag for score in final.scores.values())
    flags = [flag_text(each, final.scores) for each in final.flags]
    return FlaggedStudent(final.student.current.id, flags, bool(final.dismissible_flags), has_old_marks)

"""Builds the board: where the whole class's marks stand, as the marking page is sent it in JSON.

The page's scripts read these fields by name. The text of the answers is not on the board, but in `answer_html.py`.

A `FinalMark` is where one student stands, and it has a score for each question. A flag is a doubt that a person must
look at. A score is stale if its mark was given on an answer that has changed since. A share is the part of an
exercise's points that an answer with some mistake keeps.
"""

import datetime
from collections.abc import Collection
from typing import NamedTuple

import msgspec

from olsgrade.common import files
from olsgrade.common.flags import Flag
from olsgrade.grading.findings import NO_PICTURES, AnyResult
from olsgrade.grading.notebook.questions import Question
from olsgrade.results.decisions.on_marks import Mark, RubricItem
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
    step: str  # what to do about it
    question: str = ""  # the one that it is about, if any


class MarkOption(msgspec.Struct):
    """One of the marks in doubt between which a person must choose."""

    by: str  # its marker's name
    given: ManualMark
    comment: str  # the comment that goes with it
    earlier: str  # the submission that it was given on, if the answer has changed since


class BoardAnswer(msgspec.Struct, omit_defaults=True):
    """Where one student's answer to one question stands."""

    target: Target
    content: str  # an id that identical written answers share. Any other answer has one of its own
    given: ManualMark  # the manual mark; an empty one if there is none, or if it is stale
    comment: str = ""
    automatic: float | None = None  # the automatic points
    extra: float | None = None  # extra credit from nbgrader
    is_unread: bool = False  # the grader could not read the answer
    awaits_file: bool = False  # it is unread, and the page waits for a readable file before it asks for a mark
    mistake: str = ""  # the key of the mistake that the grader found
    is_unexplained: bool = False  # it is wrong, nothing was found, and nobody has marked it or let it stand
    engines: float | None = None  # the grading engine's own points, before any share that the instructor set
    flags: list[FlagText] = []
    options: list[MarkOption] = []
    other_comments: list[str] = []  # by other markers, which the student does not see
    changed_lines: list[str] = []  # the diff since its mark was given
    unmarked_at: datetime.datetime | None = None  # when its last mark was taken away


class BoardRubricItem(msgspec.Struct):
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
    prompt: str  # as HTML
    model: str  # the model answer: its code, or else HTML
    rubric: list[BoardRubricItem]
    objections: list[str]  # assistants' edits to the rubric that were not taken
    shares: dict[str, float]  # those that the instructor set, by the mistake's key
    mistakes: dict[str, str]  # the HTML of each mistake's title, by its key
    answers: list[BoardAnswer]


class FlaggedStudent(msgspec.Struct):
    """A student who needs attention."""

    submission: str
    flags: list[FlagText]
    can_stand: bool  # letting the marks stand would settle something
    has_old_marks: bool  # some manual mark is in doubt


class Board(msgspec.Struct):
    questions: list[BoardQuestion]
    students: dict[str, str] = {}  # each student's id and name, by the submission that counts
    flagged: list[FlaggedStudent] = []
    rendered: dict[str, str] = {}  # the HTML of rubric items and comments, by their text


class _StudentAnswers(NamedTuple):
    """One student's part of the board."""

    final: FinalMark  # what it was made from
    answers: dict[str, BoardAnswer]  # by question
    texts: dict[str, str]  # by question, for those that are marked by hand


class BoardBuilder:
    """Makes a folder's board. It keeps each student's part, and makes that again only when their mark has changed."""

    def __init__(self, folder: ResultsFolder) -> None:
        self.folder = folder
        self._renderer = AnswerRenderer(folder)
        self._cache: dict[str, _StudentAnswers] = {}  # by student

    def board(self) -> Board:
        """Return the board as the folder stands now, with the questions that are marked by hand first.

        A student who has not been graded yet, as while `olsgrade grade` runs, is left out.
        """
        folder = self.folder
        models = model_answers.stored_in(folder)
        finals = [final for final in folder.final_marks if final.has_record]
        students = [self._student_answers(final) for final in finals]
        by_hand_first = sorted(folder.lesson.questions.values(), key=lambda question: not question.kind.is_by_hand)
        questions = [_board_question(folder, question, models[question.name], students) for question in by_hand_first]
        return Board(
            questions,
            students={final.student.counting_version.id: final.student.label for final in finals},
            flagged=[_flagged_student(final) for final in finals if final.flags],
            rendered=typeset_texts(questions),
        )

    def _student_answers(self, final: FinalMark) -> _StudentAnswers:
        """Return a student's part of the board, from the cache if it was made from this very `final`."""
        student = final.student
        cached = self._cache.get(student.id)
        if cached and cached.final is final:  # the folder keeps the same object until the mark may have changed
            return cached
        results = self.folder.record_or_blank(student.counting_version).findings.by_name
        answers = {}
        texts = {}
        for name, question in self.folder.lesson.questions.items():
            result = results.get(name)
            answers[name] = self._board_answer(final, question, result)
            if result and question.kind.is_by_hand:
                texts[name] = result.text
        self._cache[student.id] = _StudentAnswers(final, answers, texts)
        return self._cache[student.id]

    def _board_answer(self, final: FinalMark, question: Question, result: AnyResult | None) -> BoardAnswer:
        """Describe a student's answer to one question. `result` is what the grader found in it, if anything."""
        score = final.scores[question.name]
        can_be_grouped = question.kind.is_by_hand and result and result.text  # it is a written answer, and not empty
        # Identical answers that can be grouped share their `content`. For any other, the submission's id sets it apart.
        set_apart_by = "" if can_be_grouped else score.submission
        mark = None if score.is_stale else score.mark
        is_unread = not score.answer_digest  # an answer that could not be read has no digest
        # A submission that could not be read lacks points for its exercises, until someone marks them by hand.
        some_exercise_lacks_points = final.total_before_penalty is None
        mistake = result.mistake if result and result.score is not None else None  # an ungraded answer shows none
        unsettled_flags = final.flags
        unsettled_grader_flag = result.flag if result and result.flag in unsettled_flags else None
        changed_lines = answer_changes.changed_lines(self.folder, score)
        # The opinions are all the marks and comments that were ever given on this answer.
        withdrawals = [decision for decision in score.all_opinions if isinstance(decision, Mark) and decision.withdraws]
        return BoardAnswer(
            target=Target(score.submission, score.answer_digest),
            content=files.digest(score.question, set_apart_by, score.answer_digest)[:16],
            given=ManualMark.from_mark(mark) if mark else ManualMark(),
            comment=score.comment,
            automatic=score.automatic,
            extra=mark.extra if mark else None,
            is_unread=is_unread,
            awaits_file=is_unread and some_exercise_lacks_points,
            mistake=mistake.key if mistake else "",
            is_unexplained=unexplained.is_unseen(final, question.name),
            engines=result.score if result else None,
            flags=[flag_text(flag) for flag in (unsettled_grader_flag, score.flag) if flag],
            options=_mark_options(score),
            other_comments=score.other_comments,
            # `blackout` returns a function that takes the student's names out of a text.
            changed_lines=[self._renderer.blackout([final.student])(line, NO_PICTURES) for line in changed_lines],
            unmarked_at=max((withdrawal.at for withdrawal in withdrawals), default=None),
        )


def flag_text(flag: Flag, questions: Collection[str] = ()) -> FlagText:
    """Put a flag into words for the page. If it is about one of the `questions`, the result names that question."""
    question = flag.subject if flag.subject in questions else ""
    return FlagText(" ".join(flag.identity), flag.cause, flag.step, question)


def typeset_texts(questions: list[BoardQuestion]) -> dict[str, str]:
    """Return the HTML of every rubric item and comment in these questions, by its text."""
    texts = {item.text for question in questions for item in question.rubric}
    texts |= {answer.comment for question in questions for answer in question.answers}
    return {text: str(markup.as_typed(text)) for text in sorted(texts) if text}


def _board_question(
    folder: ResultsFolder, question: Question, model: ModelAnswer, students: list[_StudentAnswers]
) -> BoardQuestion:
    """Describe one question, with its model answer, its rubric, the mistakes made in it, and all students' answers."""
    name = question.name
    scheme = folder.marking_scheme
    mistake_per_student = [student.final.mistakes.get(name) for student in students]
    mistakes = {mistake.key: mistake for mistake in mistake_per_student if mistake}
    return BoardQuestion(
        name=name,
        title=question.title,
        out_of=question.points,
        is_by_hand=question.kind.is_by_hand,
        is_code=question.kind.is_code,
        prompt=str(markup.question(folder.lesson, name)),
        model=model.text if question.kind.is_code else str(markup.render_shared(model.text, model.pictures)),
        rubric=[BoardRubricItem(item.item_id, item.text, item.points) for item in rubric.current(scheme, name, model)],
        objections=[_objection_text(edit) for edit in scheme.overtaken_changes(name)],
        shares={mistake: share for (exercise, mistake), share in scheme.shares.items() if exercise == name},
        mistakes={key: str(prose(mistake.title)) for key, mistake in mistakes.items()},
        answers=_answers_in_order(name, students),
    )


def _objection_text(edit: RubricItem) -> str:
    """Say what a marker wanted with an edit to the rubric that was not taken."""
    if edit.text:  # an empty text removes the item
        return f"{edit.by} wanted “{edit.text}” for {edit.points:g}."
    return f"{edit.by} wanted an item removed."


def _answers_in_order(question: str, students: list[_StudentAnswers]) -> list[BoardAnswer]:
    """Return all answers to a question, with written answers that are alike side by side, and any others last.

    The order follows from the answers and their digests, so it does not tell whose they are.
    """
    with_text = [student for student in students if student.texts.get(question)]
    # `content` is a digest that identical answers share, so each text is here once.
    texts = {student.answers[question].content: student.texts[question] for student in with_text}
    contents = sorted(texts)  # so that the students' order leaves no trace
    order = answer_order.by_likeness(tuple(texts[content] for content in contents))  # indices into `contents`
    ranks = {contents[index]: rank for rank, index in enumerate(order)}
    last_rank = len(ranks)
    answers = [student.answers[question] for student in students]
    return sorted(answers, key=lambda answer: (ranks.get(answer.content, last_rank), answer.content))


def _mark_options(score: QuestionScore) -> list[MarkOption]:
    """Return the marks to choose from if the score's mark is in doubt: that mark, and any that disagree with it.

    Each mark comes with its own marker's comment. But if the only choice is one stale mark, anyone's comment will do:
    the comment on the present answer, or else the comment on the earlier answer.
    """
    if not (score.mark and score.flag):
        return []
    earlier_submission = score.mark.submission if score.is_stale else ""
    is_lone_stale_mark = score.is_stale and not score.disagreeing_marks
    # A marker is known by their name (`by`) and, if they sent in a file, by an id.
    comments_by_marker = {(comment.by, comment.marker_id): comment.text for comment in score.comments}
    options = []
    for mark in (score.mark, *score.disagreeing_marks):
        if is_lone_stale_mark:
            text = score.comment or score.earlier_comment
        else:
            text = comments_by_marker.get((mark.by, mark.marker_id), "")
        options.append(MarkOption(mark.by, ManualMark.from_mark(mark), text, earlier_submission))
    return options


def _flagged_student(final: FinalMark) -> FlaggedStudent:
    """Describe a student who needs attention: their flags, and the ways in which the page can settle those."""
    return FlaggedStudent(
        final.student.counting_version.id,
        flags=[flag_text(flag, questions=final.scores.keys()) for flag in final.flags],
        can_stand=bool(final.dismissible_flags),
        has_old_marks=any(score.flag for score in final.scores.values()),  # only a manual mark gives a score a flag
    )

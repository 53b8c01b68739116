"""Where the whole class stands, as the marking page is sent it. The answers themselves are in `content.py`."""

import dataclasses
from collections.abc import Iterator

import msgspec

from olsgrade import files
from olsgrade.decisions.on_marks import Mark
from olsgrade.grading.findings import Doubt, ExerciseResult, WrittenResult
from olsgrade.marking import rubric
from olsgrade.marking.changes import Given, Target
from olsgrade.marks import corrections
from olsgrade.marks.final import Final, final
from olsgrade.marks.records import Record
from olsgrade.marks.scores import Score
from olsgrade.report import markup
from olsgrade.report.pages import prose
from olsgrade.results import model_answers
from olsgrade.results.folder import Folder
from olsgrade.results.model_answers import ModelAnswer


class Option(msgspec.Struct):
    """One of the marks between which a person must choose."""

    by: str
    given: Given


class Answer(msgspec.Struct, omit_defaults=True):
    target: Target
    content: str  # the same for identical written answers, and for those alone
    given: Given
    comment: str = ""
    automatic: float | None = None
    extra: float | None = None
    is_unread: bool = False
    awaits_file: bool = False  # it is unread, and nobody has chosen to mark that submission by hand
    mistake: str = ""
    engines: float | None = None  # the automatic points before any share of the instructor's
    doubts: list[Doubt] = []
    options: list[Option] = []
    other_comments: list[str] = []


class Item(msgspec.Struct):
    id: str
    text: str
    points: float


class Question(msgspec.Struct):
    name: str
    title: str
    out_of: float
    is_written: bool
    prompt: str  # HTML
    model: str  # HTML for a written question, and else code
    rubric: list[Item]
    objections: list[str]
    shares: dict[str, float] = {}  # the instructor's, by mistake
    answers: list[Answer] = []


class Flagged(msgspec.Struct):
    submission: str
    doubts: list[Doubt]
    can_stand: bool  # letting the marks stand would settle something
    has_old_marks: bool


class Sheet(msgspec.Struct):
    questions: list[Question]
    students: dict[str, str] = {}  # by submission
    flagged: list[Flagged] = []
    rendered: dict[str, str] = {}  # the HTML of rubric items, comments and mistakes, by their text


def of(folder: Folder) -> Sheet:
    """A student who has no record yet, as while `grade` runs, is left out."""
    lesson, models = folder.lesson, model_answers.of(folder)
    sheet = Sheet([_question(folder, name, models[name]) for name in [*lesson.written, *lesson.exercises]])
    for student in folder.roll.students:
        if record := folder.record(student.current):
            _add(sheet, folder, record, final(folder, student, record))
    for question in sheet.questions:
        question.answers.sort(key=lambda answer: answer.content)  # which tells nothing of whose it is
    sheet.rendered = dict(rendered(sheet.questions))
    return sheet


def given_in(score: Score) -> Given:
    return _given(score.mark) if score.mark and not score.is_stale else Given()


def rendered(questions: list[Question]) -> Iterator[tuple[str, str]]:
    for question in questions:
        texts = {*(each.text for each in question.rubric), *(each.comment for each in question.answers)}
        yield from ((text, str(markup.render_shared(text))) for text in sorted(texts) if text)
        yield from ((text, str(prose(text))) for text in sorted({each.mistake for each in question.answers}) if text)


def _question(folder: Folder, name: str, model: ModelAnswer) -> Question:
    lesson, is_written = folder.lesson, name in folder.lesson.written
    objections = (
        f"{each.by} wanted “{each.text}” for {each.points:g}." if each.text else f"{each.by} wanted an item removed."
        for each in folder.scheme.objections(name)
    )
    return Question(
        name=name,
        title=lesson.title(name) if is_written else name,
        out_of=lesson.points[name],
        is_written=is_written,
        prompt=str(markup.question(lesson, name)),
        model=str(markup.render_shared(model.text, model.pictures)) if is_written else model.text,
        rubric=[Item(each.id, each.text, each.points) for each in rubric.current(folder.scheme, name, model)],
        objections=list(objections),
    )


def _add(sheet: Sheet, folder: Folder, record: Record, standing: Final) -> None:
    student, findings = standing.student, record.findings
    sheet.students[record.submission] = f"{student.id} {student.name}".strip()
    exercises = {each.name: each for each in findings.exercises}
    written = {each.name: each for each in findings.written}
    open_doubts = {name: doubt for name, doubt in findings.exercise_doubts.items() if doubt in standing.doubts}
    for question in sheet.questions:
        answer = _answer(standing.scores[question.name], written.get(question.name), open_doubts.get(question.name))
        answer.awaits_file = answer.is_unread and standing.total is None
        if result := exercises.get(question.name):
            _add_result(question, answer, result, folder.scheme.share(result))
        question.answers.append(answer)
    if standing.doubts:
        sheet.flagged.append(_flagged(folder, record, standing))


def _answer(score: Score, written: WrittenResult | None, doubt: Doubt | None) -> Answer:
    if written and written.answer:
        content = files.digest(score.question, written.answer.strip(), written.pictures, written.elsewhere)
    else:
        content = files.digest(score.question, score.submission, score.answer)
    marks = [score.mark, *score.rivals] if score.mark and score.doubt else []
    return Answer(
        target=Target(score.submission, score.answer),
        content=content[:16],
        given=given_in(score),
        comment=score.comment,
        automatic=score.automatic,
        extra=score.mark.extra if score.mark and not score.is_stale else None,
        is_unread=not score.answer,
        doubts=[each for each in (doubt, score.doubt) if each],
        options=[Option(each.by, _given(each)) for each in marks],
        other_comments=[each.text for each in score.other_comments],
    )


def _add_result(question: Question, answer: Answer, result: ExerciseResult, share: float | None) -> None:
    answer.engines = result.score
    if result.mistake and result.score is not None:
        answer.mistake = result.mistake
    if share is not None:
        question.shares[result.mistake] = share


def _flagged(folder: Folder, record: Record, standing: Final) -> Flagged:
    student = standing.student
    settled = dataclasses.replace(student, decisions=[*student.decisions, *corrections.resolve(standing, False)])
    return Flagged(
        submission=record.submission,
        doubts=standing.doubts,
        can_stand=final(folder, settled, record).doubts != standing.doubts,
        has_old_marks=any(score.doubt for score in standing.scores.values()),
    )


def _given(mark: Mark) -> Given:
    return Given(points=mark.points) if mark.ticks is None else Given(mark.ticks, mark.adjustment)

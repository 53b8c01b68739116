"""A student's final mark, worked out from the grader's record and the decisions about them.

`docs/people.md` has the rules, under "How the mark adds up" and "Lateness". The *score* is the sum of the questions'
points, and the *final mark* is the score less any penalty for lateness.

A *flag*, which the screens call a doubt, is a reason why a person must look before the mark is final. The instructor
can *settle* a dismissible flag by letting the marks stand. A blocking flag only goes when its cause does.

A *version* is one submission of a student, and only one of their versions counts. The grader's *record* of a version
holds its *findings*: a *result* for each question, and any flags. A *marker* is a person who gives points by hand.
"""

import datetime
from collections.abc import Iterator
from dataclasses import dataclass

from olsgrade.common import files
from olsgrade.common.flags import Flag, FlagIdentity
from olsgrade.common.messages import Message, Words, message
from olsgrade.grading.findings import AnyResult, Findings, Mistake
from olsgrade.grading.notebook.lesson import Lesson
from olsgrade.results.decisions.on_class import Deadline
from olsgrade.results.decisions.on_marks import Mark, Resolution, standing
from olsgrade.results.marks.held_marks import lower_points
from olsgrade.results.marks.marking_scheme import MarkingScheme
from olsgrade.results.marks.records import Record
from olsgrade.results.marks.scores import QuestionScore, marks_and_comments
from olsgrade.results.marks.scores import scores as question_scores
from olsgrade.results.people import lateness
from olsgrade.results.people.student import Student

# The key of a flag that an earlier release stored as a sentence, without a key. That sentence is the flag's subject.
UNKNOWN = "doubt.unknown"

Scores = dict[str, QuestionScore]  # by question


@dataclass(frozen=True)
class ClassPolicy:
    """What holds for the whole class."""

    lesson: Lesson
    grader_version: str  # a record with another one is out of date
    scheme: MarkingScheme
    deadline: Deadline


@dataclass(frozen=True, eq=False)
class FinalMark:
    """Where one student's mark stands. It is only final once `points` is not None."""

    student: Student
    findings_digest: str  # a digest of what the grader found
    isolation: str  # how the sandbox confined the student's code. Empty if the grader left no record
    scores: Scores
    total_before_penalty: float | None  # the sum of the points so far. None while an exercise has no points
    max_score: float
    unmarked: list[str]  # the written questions that await a marker
    dismissible_flags: list[Flag]
    blocking_flags: list[Flag]
    notes: list[Words]  # for the instructor. They hold nothing up
    mistakes: dict[str, Mistake]  # by question
    lower_points: dict[str, float]  # by question, a regrade's lower points, where those handed back still count
    is_blank: bool  # no question was attempted
    language: str  # of the notebook. Empty if none could be read
    submitted: datetime.datetime | None
    is_marked_late: bool | None  # whether the LMS calls it late. None if the LMS does not say
    days_late: int | None  # None if there is no time or no due date to go by
    penalty: float  # in points

    @property
    def has_record(self) -> bool:
        """Whether the grader has left a record of the version that counts. Every record fills in `isolation`."""
        return bool(self.isolation)

    @property
    def flags(self) -> list[Flag]:
        return [*self.blocking_flags, *self.dismissible_flags]

    @property
    def status(self) -> str:
        """The column `status` of `grades.csv`."""
        return "attention" if self.flags else "ok"

    @property
    def points_so_far(self) -> float | None:
        """The total less the penalty, and never below 0: a penalty of 3.2 takes 25 to 21.8, and 2 to 0."""
        return None if self.total_before_penalty is None else max(self.total_before_penalty - self.penalty, 0)

    @property
    def points(self) -> float | None:
        """The final mark. None until every question has points and no flag is left."""
        return None if self.flags or self.unmarked else self.points_so_far

    @property
    def automatic_points(self) -> dict[str, float]:
        """The grader's points by question, for the questions to which it gave more than 0."""
        return {question: score.automatic for question, score in self.scores.items() if score.automatic}


def final_mark_for(policy: ClassPolicy, student: Student, record: Record) -> FinalMark:
    """Add up a student's points, work out their penalty, and gather their flags.

    `record` is the grader's record of the version that counts. Each day late costs a percentage of the assignment's
    maximum, and not of the student's own score. With a maximum of 32 points and 10% a day, 2 days cost 6.4.
    """
    lesson = policy.lesson
    findings = record.findings
    scores = question_scores(lesson.points, policy.scheme, student, record)
    # A question is either an exercise, which the grader marks, or a written one, whose kind `is_by_hand`.
    without_points = [question for question, score in scores.items() if score.points is None]
    unmarked = [question for question in without_points if lesson.questions[question].kind.is_by_hand]
    every_exercise_has_points = without_points == unmarked  # all that lack points are written questions
    total = sum(score.points for score in scores.values() if score.points)
    max_score = sum(lesson.points.values())

    timing = lateness.timing_of(student)
    days_late = lateness.days_late_of(student, policy.deadline)
    penalty = (days_late or 0) * policy.deadline.daily_cost * max_score

    blocking_flags = list(_flags_about_grading(policy, record, scores))
    is_late_by_unknown_days = timing.is_marked_late and days_late is None  # Canvas says "late", but gives no time
    if is_late_by_unknown_days and policy.deadline.daily_cost:
        blocking_flags.append(Flag.with_key("doubt.days-unknown"))
    return FinalMark(
        student=student,
        findings_digest=files.digest(findings),
        isolation=record.isolation,
        scores=scores,
        total_before_penalty=total if every_exercise_has_points else None,
        max_score=max_score,
        unmarked=unmarked,
        dismissible_flags=list(_dismissible_flags(policy, student, record, scores)),
        blocking_flags=blocking_flags,
        notes=[*findings.notes, *_notes(student, timing, scores)],
        mistakes={result.name: result.mistake for result in findings.results if result.mistake},
        lower_points=_lower_points(findings, scores),
        is_blank=all(result.status == "not attempted" for result in findings.results),
        language=findings.language if findings.file else "",  # `file` is empty if no notebook could be graded
        submitted=timing.submitted,
        is_marked_late=timing.is_marked_late,
        days_late=days_late,
        penalty=penalty,
    )


def _results_that_count(findings: Findings, scores: Scores) -> list[AnyResult]:
    """Return the grader's results for the questions that are still in the lesson, and have no marker's points."""
    still_in_lesson = [result for result in findings.results if result.name in scores]
    return [result for result in still_in_lesson if not scores[result.name].is_by_hand]


def _lower_points(findings: Findings, scores: Scores) -> dict[str, float]:
    """Return a regrade's points for each question where they are lower than the points already handed back.

    If the student was handed back 3 points for `gram` and a regrade gives 2, the 3 still count, and this returns
    `{"gram": 2}`. A question that a marker has given points is left out, because only the marker's points count there.
    """
    # `lower_points` gives None unless a regrade came out below the points handed back.
    by_question = {result.name: lower_points(result) for result in _results_that_count(findings, scores)}
    return {question: points for question, points in by_question.items() if points is not None}


def _flags_about_grading(policy: ClassPolicy, record: Record, scores: Scores) -> Iterator[Flag]:
    """Yield the blocking flags for what could not be graded, or was graded before the hidden tests changed.

    1. If no notebook could be graded, as with a damaged file, the grader's flags say why. They stay until a marker has
       given points to every exercise. If the record itself is missing, they stay even then.
    2. A single exercise that could not be graded stays flagged until a marker has given it points.
    3. A notebook that was graded with another grader version is flagged until it is graded again.
    """
    findings = record.findings
    questions = policy.lesson.questions
    found_a_notebook = bool(findings.file)
    if not found_a_notebook:  # rule 1
        # A kind `is_by_hand` if it is a written question. A score `is_by_hand` if a marker has given it points.
        exercises = [score for name, score in scores.items() if not questions[name].kind.is_by_hand]
        all_have_a_markers_points = all(score.is_by_hand for score in exercises)
        record_is_missing = not record.isolation  # a real record always names the kind of sandbox that was used
        if record_is_missing or not all_have_a_markers_points:
            yield from findings.flags
    for result in _results_that_count(findings, scores):
        if result.flag and result.score is None:  # rule 2
            yield result.flag
    if found_a_notebook and record.grader_version != policy.grader_version:  # rule 3
        yield Flag.with_key("doubt.old-edition")


def _dismissible_flags(policy: ClassPolicy, student: Student, record: Record, scores: Scores) -> Iterator[Flag]:
    """Yield the dismissible flags that the instructor has not settled yet.

    There are four kinds:

    1. A flag about the student is settled for good by a `Resolution`, the instructor's decision to let the marks stand.
    2. A flag about a version is settled by a `Resolution` too, but only for that version.
    3. The flag for a version that came in after the instructor chose which one counts is settled by choosing again.
    4. A flag on a marker's mark is settled by giving a mark.
    """
    settled_for_student: set[FlagIdentity] = set()
    settled_for_version: set[FlagIdentity] = set()
    for decision in student.decisions:
        if isinstance(decision, Resolution):
            settled_for_student.update(decision.flags)
            if decision.submission == record.submission:  # it was made on the version that counts
                settled_for_version.update(decision.flags)

    # 1. About the student.
    yield from (flag for flag in _flags_about_the_student(student, scores) if flag.identity not in settled_for_student)

    # 2. About the version.
    version_flags = [
        *student.counting_version.flags,  # those that were raised when it was taken in
        *lateness.flags(student, policy.deadline),
        *_flags_about_the_answers(policy, record, scores),
    ]
    # Ask the instructor again if a flag that they settled under an earlier release of olsgrade has vanished. A grader's
    # flag on an answer with a marker's points is missing from `version_flags`, but has not vanished: hence `all_flags`.
    present_flags = version_flags + record.findings.all_flags
    version_flags += _lost_settlements(settled_for_version, present_flags)
    without_doubles = {flag.identity: flag for flag in version_flags}
    yield from (flag for identity, flag in without_doubles.items() if identity not in settled_for_version)

    # 3. About a later version.
    if student.has_version_since_choice:
        latest = student.number(student.latest_version)
        yield Flag.with_key("doubt.later-version", latest=latest, current=student.number(student.counting_version))

    # 4. About markers' marks.
    yield from (score.flag for score in scores.values() if score.flag)  # as when two markers disagree


def _flags_about_the_student(student: Student, scores: Scores) -> Iterator[Flag]:
    """Yield the flags that are about the student, and not about one version of their work.

    They say that we are unsure whose work this is, that an extension of the deadline may have been lost, or that a
    marker's mark is on a question that is no longer in the lesson.
    """
    if student.namesakes:  # other work has nearly the same id, as `lee~2`
        yield Flag.with_key("doubt.namesakes", ", ".join(student.namesakes))
    if student.claimants:  # the work fits several people or teams on the roster
        yield Flag.with_key("doubt.claimants", "; ".join(student.claimants))
    for former_id in student.former_ids_with_extension:  # the work once had this id, which was given a longer extension
        yield Flag.with_key("doubt.former-extension", former_id, student=student.id)
    for question, decisions in marks_and_comments(student, student.counting_version.id).items():
        marks = (decision for decision in decisions if isinstance(decision, Mark))
        if question not in scores and standing(marks):  # some mark was neither overruled nor withdrawn
            yield Flag.with_key("doubt.lost-mark", question)


def _flags_about_the_answers(policy: ClassPolicy, record: Record, scores: Scores) -> Iterator[Flag]:
    """Yield the grader's dismissible flags on the whole notebook, and on each answer whose automatic points count.

    Also flag an answer that has lost its *share*. A share is the partial credit that the instructor set for a certain
    mistake. An answer loses the share if a regrade no longer finds that mistake in the answer.
    """
    if record.findings.file:  # a notebook was graded. Otherwise these flags are blocking ones
        yield from record.findings.flags
    for result in _results_that_count(record.findings, scores):
        if result.score is None:
            continue  # any flag that it has is a blocking one
        if result.flag:
            yield result.flag
        has_lost_points = result.score < result.max_score
        has_share_for_present_mistake = scores[result.name].instructors_share is not None
        # An old share is not missed if the answer now has full points, or gets a share for its present mistake.
        if has_lost_points and not has_share_for_present_mistake:
            yield from _lost_shares(policy.scheme, record, result.name)


def _lost_shares(scheme: MarkingScheme, record: Record, question: str) -> Iterator[Flag]:
    """Yield a flag for each share that the instructor set for a mistake which this answer is no longer found to have.

    Say that the instructor let a mistake keep 80% of the points, and a regrade finds another mistake in the same
    answer. The answer would then lose that 80% in silence.
    """
    for mistake in record.former.get(question, ()):  # the mistakes that earlier records found in this answer
        share = scheme.shares.get((question, mistake))
        if share is not None:
            subject = f"{question} {mistake}"
            percent = round(100 * share)
            yield Flag.with_key("doubt.lost-share", subject, percent=percent, question=question, mistake=mistake)


def _lost_settlements(settled: set[FlagIdentity], present_flags: list[Flag]) -> list[Flag]:
    """Return a new flag for each flag that was settled under an earlier release of olsgrade, and cannot be found now.

    A flag's identity is a pair of a key and a subject. Earlier releases stored only a sentence, and a flag whose
    sentence we do not recognise has the identity (UNKNOWN, sentence). If such a flag vanishes, as on a regrade, its
    cause may be gone, or may now be flagged under a real key. We cannot tell which, so the instructor must look again.
    """
    gone = settled - {flag.identity for flag in present_flags}
    return [Flag.with_key("doubt.lost-settlement", sentence) for key, sentence in sorted(gone) if key == UNKNOWN]


def _notes(student: Student, timing: lateness.Timing, scores: Scores) -> Iterator[Message]:
    """Yield the notes that the instructor sees beside this student's mark. Unlike flags, they hold nothing up."""
    if len(student.versions) > 1:  # the note is like "Version 2 of 3 counts."
        version_count = len(student.versions_ever_held)  # also those that were removed, or moved to another student
        yield message("note.version", number=student.number(student.counting_version), versions=version_count)
    if len(student.roster_rows) > 1:  # several people on the roster get this mark, as in a team
        yield message("note.members", members=(row.name or row.id for row in student.roster_rows))
    if timing.version is not student.counting_version:  # that version has no time, so an earlier version's is used
        yield Message("note.earlier-time")
    for question, score in scores.items():
        if score.earlier_comment:  # it is on an answer that has changed since, so the student is not shown it
            yield message("note.old-comment", name=question)

"""Searches a class for work that is alike, and for handed-in model answers, and stores what it finds.

The result is kept in the results folder, since only new work can change it. A *likeness* is what two students share in
their answers to one question, and a `Passage` is how the class report shows that.
"""

import msgspec

from olsgrade.common import files
from olsgrade.common.errors import UserError
from olsgrade.common.files import Stored
from olsgrade.common.messages import Words
from olsgrade.results.storage import model_answers, translations
from olsgrade.results.storage.folder import ResultsFolder
from olsgrade.teaching.similarity import leaks, pairs
from olsgrade.teaching.similarity.pairs import Pair, SubmissionTexts

FILE_NAME = "alike.json"
PAIRS_SHOWN_IN_FULL = 50  # side by side. Any more are only listed


class Passage(msgspec.Struct):
    """Two students' answers to one question, with the parts that they share."""

    question: str
    evidence: str  # the kind of thing that is shared, such as "wrong code"
    # Each of the two texts in pieces, with whether the other has that piece too. Empty for a pair that is only listed.
    pieces: list[list[tuple[str, bool]]]
    pictures: list[str] = []  # that both have, as data addresses


class SimilarPair(msgspec.Struct):
    """The ids of two submissions that are alike, with what they share."""

    submissions: list[str]
    passages: list[Passage]


class SimilarityReport(Stored, frozen=True, kw_only=True):
    """All that the search found in a class."""

    sources: str  # a digest of all that it follows from
    pairs: list[SimilarPair] = msgspec.field(name="couples")  # the most alike first
    leaks: dict[str, list[Words]]  # by submission, what it has of the model answers


def refreshed(folder: ResultsFolder, release: str) -> SimilarityReport:
    """Return the folder's stored report if that is up to date. Otherwise search the class, and store the new report.

    A report is up to date if the students' graded answers, the model answers, the lesson and its translations are all
    unchanged. `release` is a digest of olsgrade itself, so that an upgrade also leads to a new search.
    """
    answer_digests = sorted(final.findings_digest for final in folder.final_marks)  # one for each student
    models = model_answers.stored_in(folder)
    translated = translations.by_language(folder).values()
    translation_digests = [translation.digest for translation in translated]
    handout_file_name = folder.grader_version.handout_copy  # this name changes whenever the lesson does
    inputs_digest = files.digest(release, handout_file_name, translation_digests, models, answer_digests)
    stored = stored_report(folder)
    if stored and stored.sources == inputs_digest:
        return stored

    # Of a student's uploads, only the one that counts is compared. The answers are read from the grader's findings.
    submissions = [student.counting_version for student in folder.class_list.students]
    works = [
        SubmissionTexts.from_findings(submission.id, folder.record_or_blank(submission).findings)
        for submission in submissions
    ]
    alike = pairs.find(folder.lesson, models, works, [translation.lesson for translation in translated])
    report = SimilarityReport(
        sources=inputs_digest,
        pairs=[_for_report(folder, pair, in_full=rank < PAIRS_SHOWN_IN_FULL) for rank, pair in enumerate(alike)],
        leaks={work.submission: leaked for work, leaked in leaks.find(folder.lesson, models, works)},
    )
    files.save(folder.path / FILE_NAME, report)
    return report


def stored_report(folder: ResultsFolder) -> SimilarityReport | None:
    """Return the report that the folder has stored, which may be out of date. None if it is missing or damaged."""
    try:
        return files.load(folder.path / FILE_NAME, SimilarityReport)
    except UserError:
        return None


def _for_report(folder: ResultsFolder, pair: Pair, in_full: bool) -> SimilarPair:
    """Return a pair as it is stored, with a passage for each likeness.

    The passages have the two texts and the shared pictures only if the pair is to be shown `in_full`.
    """
    passages = []
    for likeness in pair.likenesses:
        passage = Passage(likeness.question, likeness.kind.name, pieces=[])
        if in_full:
            texts = [work.texts[likeness.question] for work in pair.works]
            passage.pieces = [likeness.kind.phrasing.pieces(text, likeness.shared) for text in texts]
            passage.pictures = _shared_pictures(folder, pair, likeness.question)
        passages.append(passage)
    return SimilarPair([work.submission for work in pair.works], passages)


def _shared_pictures(folder: ResultsFolder, pair: Pair, question: str) -> list[str]:
    """Return the pictures that both students of a pair have in their answer to this question, as data addresses."""
    first_pictures, second_pictures = (_pictures_in(folder, work.submission, question) for work in pair.works)
    return [picture for picture in first_pictures if picture in second_pictures]


def _pictures_in(folder: ResultsFolder, submission_id: str, question: str) -> list[str]:
    """Return the pictures in one submission's answer to a question. Only a written answer can have any."""
    submission = folder.class_list.submissions[submission_id]
    record = folder.record_or_blank(submission)  # what the grader stored about it
    result = record.findings.by_name.get(question)
    # `result` may be None, or the result of a coding exercise. Neither has the attribute `pictures`.
    return list(getattr(result, "pictures", {}).values())

"""What the search found in a class. It is kept in the folder, since only new work can change it."""

import contextlib

import msgspec

from olsgrade.common import files
from olsgrade.common.errors import UserError
from olsgrade.common.files import Stored
from olsgrade.common.messages import Words
from olsgrade.results.storage import model_answers, translations
from olsgrade.results.storage.folder import ResultsFolder
from olsgrade.teaching.similarity import leaks, pairs
from olsgrade.teaching.similarity.pairs import Pair, SubmissionTexts

NAME = "alike.json"
SIDE_BY_SIDE = 50  # pairs


class Passage(msgspec.Struct):
    question: str
    evidence: str
    pieces: list[list[tuple[str, bool]]]  # of each of the two texts, with whether the other has that piece too
    pictures: list[str] = []  # that both have, as data addresses


class SimilarPair(msgspec.Struct):
    submissions: list[str]
    passages: list[Passage]


class SimilarityReport(Stored, frozen=True, kw_only=True):
    sources: str  # a digest of all that it follows from
    couples: list[SimilarPair]  # the most alike first
    leaks: dict[str, list[Words]]  # by submission, what it has of the model answers


def refreshed(folder: ResultsFolder, release: str) -> SimilarityReport:
    """`release` is a digest of olsgrade itself."""
    records = sorted(final.findings for final in folder.finals)
    models, others = model_answers.stored_in(folder), translations.by_language(folder).values()
    sources = files.digest(release, folder.grader.lesson, [each.digest for each in others], models, records)
    if (known := kept(folder)) and known.sources == sources:
        return known
    versions = (student.current for student in folder.class_list.students)
    texts = [SubmissionTexts.from_findings(each.id, folder.record_or_blank(each).findings) for each in versions]
    found = pairs.find(folder.lesson, models, texts, (each.lesson for each in others))
    couples = [_couple(folder, pair, is_shown=rank < SIDE_BY_SIDE) for rank, pair in enumerate(found)]
    leaked = {each.submission: what for each, what in leaks.find(folder.lesson, models, texts)}
    alike = SimilarityReport(sources=sources, couples=couples, leaks=leaked)
    files.save(folder.path / NAME, alike)
    return alike


def _couple(folder: ResultsFolder, pair: Pair, is_shown: bool) -> SimilarPair:
    passages = []
    for each in pair.likenesses:
        texts = [work.texts[each.question] for work in pair.works] if is_shown else []
        pieces = [each.kind.phrasing.pieces(text, each.shared) for text in texts]
        passages.append(
            Passage(each.question, each.kind.name, pieces, _pictures(folder, pair, each.question) if is_shown else [])
        )
    return SimilarPair([work.submission for work in pair.works], passages)


def _pictures(folder: ResultsFolder, pair: Pair, question: str) -> list[str]:
    records = (folder.record_or_blank(folder.class_list.submissions[work.submission]) for work in pair.works)
    ours, theirs = (getattr(each.findings.by_name.get(question), "pictures", {}).values() for each in records)
    return [each for each in ours if each in theirs]


def kept(folder: ResultsFolder) -> SimilarityReport | None:
    with contextlib.suppress(UserError):
        return files.load(folder.path / NAME, SimilarityReport)
    return None

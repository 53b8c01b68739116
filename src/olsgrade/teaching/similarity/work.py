"""What is compared: each student's texts, and those that everyone was given."""

from dataclasses import dataclass

from olsgrade.grading.findings import Findings
from olsgrade.grading.notebook.lesson import Lesson
from olsgrade.teaching.similarity.phrases import AS_CODE, AS_PROSE, Phrase

LONGEST = 20_000  # characters of one answer that are compared


@dataclass(frozen=True)
class SubmissionTexts:
    submission: str
    texts: dict[str, str]  # by question
    wrong: frozenset[str]  # the exercises that are attempted and not right

    @staticmethod
    def from_findings(submission: str, findings: Findings) -> "SubmissionTexts":
        wrong = (each.name for each in findings.results if each.status not in ("right", "not attempted"))
        return SubmissionTexts(
            submission, {each.name: each.text[:LONGEST] for each in findings.results}, frozenset(wrong)
        )


def given(lesson: Lesson) -> frozenset[Phrase]:
    """All the lesson's phrases, in its text and in its code."""
    phrasings = (phrasing.phrases(cell.source) for cell in lesson.cells for phrasing in (AS_CODE, AS_PROSE))
    return frozenset().union(*phrasings)

"""What is compared: each student's texts, and those that everyone was given."""

from dataclasses import dataclass

from olsgrade.copying.phrases import AS_CODE, AS_PROSE, Phrase
from olsgrade.grading.findings import Findings
from olsgrade.notebook.lesson import Lesson

LONGEST = 20_000  # characters of one answer that are compared


@dataclass(frozen=True)
class Work:
    student: str
    texts: dict[str, str]  # by question
    wrong: frozenset[str]  # the exercises that are attempted and not right

    @staticmethod
    def of(student: str, findings: Findings) -> "Work":
        code = {each.name: each.code for each in findings.exercises}
        prose = {each.name: each.answer or "" for each in findings.written}
        wrong = (each.name for each in findings.exercises if each.status not in ("right", "not attempted"))
        return Work(student, {name: text[:LONGEST] for name, text in (code | prose).items()}, frozenset(wrong))


def given(lesson: Lesson) -> frozenset[Phrase]:
    """All the lesson's phrases, in its text and in its code."""
    readings = (reading.phrases(cell.source) for cell in lesson.cells for reading in (AS_CODE, AS_PROSE))
    return frozenset().union(*readings)

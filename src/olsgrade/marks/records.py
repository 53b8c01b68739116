"""What the engine found in a submission. A record can always be made again from the kept copy."""

from olsgrade import files
from olsgrade.files import Stored
from olsgrade.grading.findings import Findings


class Record(Stored, frozen=True, kw_only=True):
    submission: str
    file: str  # the name of the notebook that was graded; empty if none was
    edition: str
    isolation: str
    findings: Findings

    def automatic(self) -> dict[str, float | None]:
        """Points by question. None is "a person must mark this"."""
        scores = {each.name: each.score for each in self.findings.exercises}
        return scores | {each.name: 0 if each.answer == "" else None for each in self.findings.written}

    def answers(self) -> dict[str, str]:
        """A digest of each answer that could be read, to tell whether a resubmission changed it."""
        code = {each.name: each.code for each in self.findings.exercises if each.code or each.score is not None}
        prose = {each.name: (each.answer, each.pictures) for each in self.findings.written if each.answer is not None}
        return {name: files.digest(answer)[:16] for name, answer in [*code.items(), *prose.items()]}

"""A record: what the grader found in one submission. It can always be made again from our copy of the submission."""

from msgspec import field
from msgspec.structs import replace

from olsgrade.common.files import Stored
from olsgrade.grading.findings import Findings


class Record(Stored, frozen=True, kw_only=True):
    submission: str  # its id
    grader_version: str = field(name="edition")  # a digest of the hidden tests, the engine and the seed
    isolation: str  # how the sandbox confined the student's code. Empty in the stand-in for a missing record
    findings: Findings
    # By question, the keys of the other mistakes that earlier gradings found in this same answer. See `after`.
    former: dict[str, list[str]] = field(default_factory=dict)
    step: str = ""  # the id of the instructor's step in which it replaced an earlier record

    def after(self, earlier: "Record") -> "Record":
        """Return this record, with the mistakes that an earlier record found in the same answers added to `former`.

        A regrade may find another mistake in an unchanged answer. If the instructor had set a share of the points for
        the old mistake, `former` lets us flag the mark, so that the share is not lost in silence.
        """
        earlier_results = earlier.findings.by_name
        former = dict(self.former)
        for result in self.findings.results:
            earlier_result = earlier_results.get(result.name)
            if earlier_result is None or earlier_result.answer_digest != result.answer_digest:
                continue  # the answer has changed
            keys = {*former.get(result.name, ()), *earlier.former.get(result.name, ())}
            if earlier_result.mistake:
                keys.add(earlier_result.mistake.key)
            if result.mistake:
                keys.discard(result.mistake.key)  # the mistake that is found now is not a former mistake
            former[result.name] = sorted(keys)
        return replace(self, former={question: keys for question, keys in former.items() if keys})

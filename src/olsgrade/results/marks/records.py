"""What the engine found in a submission. A record can always be made again from the kept copy."""

from msgspec import field
from msgspec.structs import replace

from olsgrade.common.files import Stored
from olsgrade.grading.findings import Findings


class Record(Stored, frozen=True, kw_only=True):
    submission: str
    grader_version: str = field(name="edition")
    isolation: str
    findings: Findings
    # By question, the other mistakes that this same answer was once found to have.
    former: dict[str, list[str]] = field(default_factory=dict)
    step: str = ""  # in which it replaced an earlier record

    def after(self, earlier: "Record") -> "Record":
        """It remembers, so that a share which was set for a former mistake is not lost in silence."""
        before, former = earlier.findings.by_name, dict(self.former)
        for result in self.findings.results:
            old = before.get(result.name)
            if old and old.digest == result.digest:
                mistakes = {
                    *former.get(old.name, ()),
                    *earlier.former.get(old.name, ()),
                    *([old.mistake.key] if old.mistake else ()),
                }
                former[old.name] = sorted(mistakes - {result.mistake.key if result.mistake else ""})
        return replace(self, former={name: keys for name, keys in former.items() if keys})

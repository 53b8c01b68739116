"""Decisions about answers and their points."""

from olsgrade.results.decisions.base import Decision


class OnAnswer(Decision, frozen=True, kw_only=True):
    submission: str
    question: str
    answer: str  # from `Record.answers`; empty if the answer could not be read


class Mark(OnAnswer, frozen=True, kw_only=True):
    """Points for one question. With neither points nor extra credit, it withdraws the mark before it."""

    points: float | None
    extra: float | None = None
    automatic: float | None  # what the engine gave at the time
    out_of: float

    @property
    def withdraws(self) -> bool:
        return self.points is None and self.extra is None


class Comment(OnAnswer, frozen=True, kw_only=True):
    text: str


class Settlement(Decision, frozen=True, kw_only=True):
    """These doubts were looked at, and the marks can stand."""

    submission: str
    causes: list[str]


class Share(Decision, frozen=True, kw_only=True):
    """Every answer with this mistake keeps this share of the points. None restores the engine's."""

    question: str
    mistake: str
    share: float | None


AboutMarks = Mark | Comment | Settlement | Share

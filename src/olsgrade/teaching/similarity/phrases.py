"""Cuts code and prose into overlapping phrases, which survive other names, spacing, case and punctuation."""

import builtins
import functools
import keyword
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass

Phrase = int  # the hash of its tokens
Token = tuple[str, int, int]  # as it is compared, and where it starts and ends

# Not Python's own tokenizer, since wrong code need not be valid.
CODE = re.compile(
    r"""(?P<remark>\#.*|"{3}[\s\S]*?"{3}|'{3}[\s\S]*?'{3})|(?P<string>"[^"\n]*"|'[^'\n]*')"""
    r"|\d[\w.]*|\.[^\W\d]\w*|(?P<name>\w+)|\*\*|\S"
)
PYTHONS_NAMES = frozenset([*keyword.kwlist, *dir(builtins)])
# Formulas are passed over, since a right one is the same for everyone. Chinese and Japanese count by character.
WORD = re.compile(r"\$\$[^$]*\$\$|\$[^$\n]*\$|attachment:\w+|(?P<word>[\u3040-\u9fff]|[^\W\d_\u3040-\u9fff]+)")


@dataclass(frozen=True)
class Phrasing:
    """One way to read a text."""

    tokens: Callable[[str], Iterator[Token]]
    length: int  # of a phrase, in tokens

    def phrases(self, text: str) -> frozenset[Phrase]:
        return _phrases(self, text)

    def in_order(self, tokens: list[Token]) -> Iterator[Phrase]:
        words = [token[0] for token in tokens]
        return map(hash, zip(*(words[start:] for start in range(self.length)), strict=False))

    def pieces(self, text: str, wanted: frozenset[Phrase]) -> list[tuple[str, bool]]:
        """The whole text, cut where the wanted phrases start and end, with whether each piece is one of them."""
        tokens = list(self.tokens(text))
        spans: list[list[int]] = []
        for index, phrase in enumerate(self.in_order(tokens)):
            start, end = tokens[index][1], tokens[index + self.length - 1][2]
            if phrase in wanted and spans and start <= spans[-1][1]:
                spans[-1][1] = end
            elif phrase in wanted:
                spans.append([start, end])
        cuts = [0, *(cut for span in spans for cut in span), len(text)]
        return [(text[cuts[index] : cuts[index + 1]], index % 2 == 1) for index in range(len(cuts) - 1)]


@functools.lru_cache(maxsize=8000)
def _phrases(phrasing: Phrasing, text: str) -> frozenset[Phrase]:
    """Remembered, since `nbgrader autograde` publishes once for each student."""
    return frozenset(phrasing.in_order(list(phrasing.tokens(text))))


def _code(source: str) -> Iterator[Token]:
    for match in CODE.finditer(source):
        if match.lastgroup == "name" and match[0] not in PYTHONS_NAMES:
            yield "name", *match.span()
        elif match.lastgroup == "string":
            yield repr(match[0][1:-1]), *match.span()
        elif match.lastgroup != "remark":
            yield match[0], *match.span()


def _remarks(source: str) -> Iterator[Token]:
    for match in CODE.finditer(source):
        if match.lastgroup == "remark":
            yield from _words(source, *match.span())


def _words(text: str, start: int = 0, end: int | None = None) -> Iterator[Token]:
    for match in WORD.finditer(text, start, len(text) if end is None else end):
        if match["word"]:
            yield match[0].casefold(), *match.span()


def _pictures(text: str) -> Iterator[Token]:
    """A pasted picture is named after its content."""
    return ((match[0], *match.span()) for match in re.finditer(r"attachment:[0-9a-f]{12}", text))


AS_CODE = Phrasing(_code, 6)
AS_COMMENTS = Phrasing(_remarks, 4)
AS_PROSE = Phrasing(_words, 4)
AS_PICTURES = Phrasing(_pictures, 1)

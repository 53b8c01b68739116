"""Cuts code and prose into overlapping phrases, which survive other names, spacing, case and punctuation.

A *token* is a word of prose, or a piece of code such as a name or an operator. A *phrase* is a run of a few tokens. In
phrases of four words, "a b c d e" has two: "a b c d" and "b c d e".
"""

import builtins
import functools
import itertools
import keyword
import re
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass

Phrase = int  # the hash of its tokens
Token = tuple[str, int, int]  # its text as it is compared, and where it starts and ends in the original

# A token of code: a comment or a docstring, a string, a number, an attribute, a name, or an operator.
# This is not Python's own tokenizer, since wrong code need not be valid.
CODE_TOKEN = re.compile(
    r"""(?P<comment>\#.*|"{3}[\s\S]*?"{3}|'{3}[\s\S]*?'{3})|(?P<string>"[^"\n]*"|'[^'\n]*')"""
    r"|\d[\w.]*|\.[^\W\d]\w*|(?P<name>\w+)|\*\*|\S"
)
PYTHONS_NAMES = frozenset([*keyword.kwlist, *dir(builtins)])
# A word of prose. Formulas and the names of pictures match too, outside the group `word`, so that they can be passed
# over: a right formula is the same for everyone. Chinese and Japanese count by character.
WORD = re.compile(r"\$\$[^$]*\$\$|\$[^$\n]*\$|attachment:\w+|(?P<word>[\u3040-\u9fff]|[^\W\d_\u3040-\u9fff]+)")
PICTURE_NAME = re.compile(r"attachment:[0-9a-f]{12}")


@dataclass(frozen=True)
class Phrasing:
    """One way to cut a text into phrases, such as reading it as code or as prose."""

    tokens: Callable[[str], Iterator[Token]]  # cuts a text into tokens
    length: int  # of a phrase, in tokens

    def phrases(self, text: str) -> frozenset[Phrase]:
        """Return the set of all phrases in the text."""
        return _cached_phrases(self, text)

    def phrases_in_order(self, tokens: list[Token]) -> Iterator[Phrase]:
        """Return the phrase that starts at each token, for as long as enough tokens follow."""
        words = [word for word, _, _ in tokens]
        # Zipping "a b c d", "b c d" and "c d" gives the phrases of three: "a b c" and "b c d".
        shifted_copies = [words[offset:] for offset in range(self.length)]
        return map(hash, zip(*shifted_copies, strict=False))

    def pieces(self, text: str, wanted: frozenset[Phrase]) -> list[tuple[str, bool]]:
        """Cut the whole text into pairs of `(piece, is_wanted)`, so that the wanted phrases can be highlighted.

        If "b c d e" is wanted, "a b c d e f" gives `[("a ", False), ("b c d e", True), (" f", False)]`. Wanted phrases
        that overlap or touch make one piece. The first and the last piece are never wanted, and may be empty.
        """
        tokens = list(self.tokens(text))
        cuts: list[int] = []  # the start and the end of each wanted piece, in turn
        for index, phrase in enumerate(self.phrases_in_order(tokens)):
            if phrase not in wanted:
                continue
            _, start, _ = tokens[index]  # the phrase's first token
            _, _, end = tokens[index + self.length - 1]  # its last token
            if cuts and start <= cuts[-1]:  # the phrase overlaps or touches the last wanted piece: extend the piece
                cuts[-1] = end
            else:
                cuts += [start, end]
        bounds = itertools.pairwise([0, *cuts, len(text)])
        # The pieces take turns, and start with one that is not wanted.
        return [(text[start:end], index % 2 == 1) for index, (start, end) in enumerate(bounds)]


@functools.lru_cache(maxsize=8000)
def _cached_phrases(phrasing: Phrasing, text: str) -> frozenset[Phrase]:
    """Return the set of all phrases in the text.

    The result is remembered, since under `nbgrader autograde` the class is searched again after each student.
    """
    return frozenset(phrasing.phrases_in_order(list(phrasing.tokens(text))))


def _code_tokens(source: str) -> Iterator[Token]:
    """Yield the tokens of code, without its comments and docstrings.

    Every name that is not one of Python's own becomes "name", and every string gets the same quotes. So renaming
    variables changes nothing.
    """
    for match in CODE_TOKEN.finditer(source):
        if match.lastgroup == "name" and match[0] not in PYTHONS_NAMES:
            yield "name", *match.span()
        elif match.lastgroup == "string":
            without_quotes = match[0][1:-1]
            yield repr(without_quotes), *match.span()
        elif match.lastgroup != "comment":
            yield match[0], *match.span()


def _comment_words(source: str) -> Iterator[Token]:
    """Yield the words in the comments and docstrings of code."""
    for match in CODE_TOKEN.finditer(source):
        if match.lastgroup == "comment":
            yield from _words(source, *match.span())


def _words(text: str, start: int = 0, end: int = sys.maxsize) -> Iterator[Token]:
    """Yield the words of the text, or of its part from `start` to `end`, in lower case and without formulas."""
    for match in WORD.finditer(text, start, end):
        if match["word"]:
            yield match[0].casefold(), *match.span()


def _picture_names(text: str) -> Iterator[Token]:
    """Yield the name of each picture that is pasted in the text. A picture is named after its content."""
    for match in PICTURE_NAME.finditer(text):
        yield match[0], *match.span()


AS_CODE = Phrasing(_code_tokens, length=6)
AS_COMMENTS = Phrasing(_comment_words, length=4)
AS_PROSE = Phrasing(_words, length=4)
AS_PICTURES = Phrasing(_picture_names, length=1)

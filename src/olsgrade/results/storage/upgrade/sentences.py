"""Finds the keys of what formats 1 and 2 stored as English. `sentences.toml` has their words, and never changes."""

import ast
import contextlib
import functools
import re
import tomllib
from pathlib import Path

from olsgrade.common.flags import Flag
from olsgrade.common.messages import Message, Words
from olsgrade.results.marks.final_mark import UNKNOWN

UNREADABLE = re.compile(r"(?is)(?P<file>.+?\.(?:ipynb|json|txt|zip)) (?P<problem>(?:is|has|holds|cannot|unpacks) .+)\.")


def flag(sentence: str) -> Flag:
    for key, pattern in _patterns("doubts"):
        if match := pattern.fullmatch(sentence):
            fields = match.groupdict()
            subject = fields.pop("subject", "")
            return Flag.with_key(key, subject, **fields)
    if match := UNREADABLE.fullmatch(sentence):
        return Flag.with_key("doubt.other-file", match["file"], problem=match["problem"])
    return Flag.with_key(UNKNOWN, sentence)


def can_be_settled(sentence: str) -> bool:
    """A settlement listed all of a student's doubts, also those that it had no effect on."""
    return not any(pattern.match(sentence) for _, pattern in _patterns("never-settled"))


@functools.cache
def trait(sentence: str) -> Words:
    found = (
        Message(key, {**match.groupdict()}) for key, each in _patterns("traits") if (match := each.fullmatch(sentence))
    )
    return next(found, sentence)


@functools.cache
def mistake(name: str, catalogue: str) -> str:
    """A name was a sentence for each fault. `catalogue` is the source of the exercise's mistakes at that time."""
    known = [*_catalogued(catalogue), *_patterns("mistakes")]
    rest, keys = name.replace(", and it works as if", ". It works as if"), []
    while rest:
        found = ((key, match) for key, pattern in known if (match := pattern.match(rest)))
        key, match = next(found, ("", None))
        if match is None:
            return f"unknown:{name}"
        keys.append(key.format_map(match.groupdict()))
        rest = rest[match.end() :].strip()
    return "+".join(keys)


def _catalogued(source: str) -> list[tuple[str, re.Pattern[str]]]:
    """A sentence that two mistakes start with names neither."""
    names: dict[str, list[str]] = {}
    with contextlib.suppress(SyntaxError):
        for node in ast.walk(ast.parse(source)):
            if isinstance(node, ast.FunctionDef) and (hint := " ".join((ast.get_docstring(node) or "").split())):
                names.setdefault(hint.split(". ")[0].rstrip(".") + ".", []).append(node.name)
    return [(found[0], re.compile(re.escape(sentence))) for sentence, found in names.items() if len(found) == 1]


@functools.cache
def _patterns(table: str) -> list[tuple[str, re.Pattern[str]]]:
    tables = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))
    return [(key, _pattern(template)) for key, template in tables[table].items()]


def _pattern(template: str) -> re.Pattern[str]:
    """`{name}` stands for a field, and `{}` for anything."""
    escaped = re.escape(template).replace(r"\{\}", ".+?")
    return re.compile(re.sub(r"\\\{(\w+)\\\}", r"(?P<\1>.+?)", escaped), re.DOTALL)

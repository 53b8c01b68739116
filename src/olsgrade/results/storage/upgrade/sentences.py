"""Finds the keys of what formats 1 and 2 stored as English sentences.

Since format 3, a flag (a doubt that a person must look at), a test case's trait and a mistake are each stored as a key
with fields. `sentences.toml` has the old sentences by their keys, and never changes.
"""

import ast
import functools
import re
import tomllib
from collections import defaultdict
from pathlib import Path

from olsgrade.common.flags import Flag
from olsgrade.common.messages import Message, Words
from olsgrade.results.marks.final_mark import UNKNOWN

UNREADABLE_FILE = re.compile(  # such as "draft.ipynb is empty."
    r"(?is)(?P<file>.+?\.(?:ipynb|json|txt|zip)) (?P<problem>(?:is|has|holds|cannot|unpacks) .+)\."
)
KeyedPatterns = list[tuple[str, re.Pattern[str]]]  # each key, with the pattern of its old sentence


def flag(sentence: str) -> Flag:
    """Return the flag that an old sentence stood for. An unknown sentence becomes a flag that shows it as it is."""
    for key, pattern in _patterns("doubts"):
        if match := pattern.fullmatch(sentence):
            fields = match.groupdict()
            subject = fields.pop("subject", "")  # what the doubt is about, such as a question. A flag keeps that apart
            return Flag.with_key(key, subject, **fields)
    if match := UNREADABLE_FILE.fullmatch(sentence):
        return Flag.with_key("doubt.other-file", match["file"], problem=match["problem"])
    return Flag.with_key(UNKNOWN, sentence)


def can_be_settled(sentence: str) -> bool:
    """Tell whether the doubt in this old sentence is one that the instructor could settle, by letting the marks stand.

    Some doubts could never be settled. The table "never-settled" lists the opening words of their sentences.
    """
    return not any(pattern.match(sentence) for _, pattern in _patterns("never-settled"))


@functools.cache
def trait(sentence: str) -> Words:
    """Return the message for a sentence that described a test case, or the sentence itself if it is unknown."""
    for key, pattern in _patterns("traits"):
        if match := pattern.fullmatch(sentence):
            return Message(key, {**match.groupdict()})
    return sentence


@functools.cache
def mistake(name: str, catalogue: str) -> str:
    """Return the key of a mistake in an answer, from its old `name`: a text with one sentence for each fault.

    The key joins the keys of those faults with "+". So "The result holds nan or inf. It changes its argument `X`."
    gives "fault.not-finite+form.changed:X". If any sentence is unknown, the key is "unknown:" and the whole name.
    `catalogue` is the source code of the exercise's known mistakes, as it was at that time.
    """
    known_faults = [*_catalogued_faults(catalogue), *_patterns("mistakes")]
    unread = name.replace(", and it works as if", ". It works as if")  # two faults could share one sentence
    keys = []
    while unread:
        for key, pattern in known_faults:
            if match := pattern.match(unread):
                keys.append(key.format_map(match.groupdict()))  # a key may have a `{name}` of its sentence in it
                unread = unread[match.end() :].strip()
                break
        else:  # no known fault starts what is left
            return f"unknown:{name}"
    return "+".join(keys)


def _catalogued_faults(catalogue: str) -> KeyedPatterns:
    """Return the key of each mistake in a catalogue, with a pattern for its old sentence.

    `catalogue` is source code with a function for each known mistake. The key is the function's name. The old
    sentence is the first sentence of the function's docstring. Functions that share a sentence cannot be told apart,
    and are left out.
    """
    try:
        tree = ast.parse(catalogue)
    except SyntaxError:
        return []
    names_by_sentence = defaultdict(list)
    for node in ast.walk(tree):
        if not isinstance(node, ast.FunctionDef):
            continue
        docstring = ast.get_docstring(node) or ""
        on_one_line = " ".join(docstring.split())
        if on_one_line:
            first_sentence = on_one_line.split(". ")[0].rstrip(".") + "."  # with exactly one full stop
            names_by_sentence[first_sentence].append(node.name)
    unambiguous = {sentence: names[0] for sentence, names in names_by_sentence.items() if len(names) == 1}
    return [(name, re.compile(re.escape(sentence))) for sentence, name in unambiguous.items()]


@functools.cache
def _patterns(table: str) -> KeyedPatterns:
    """Return each key in one table of `sentences.toml`, with a pattern for its sentence."""
    tables = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))
    return [(key, _pattern(template)) for key, template in tables[table].items()]


def _pattern(template: str) -> re.Pattern[str]:
    """Turn a sentence into a regular expression, in which `{name}` becomes a named group and `{}` matches any text."""
    escaped = re.escape(template)  # this also puts a backslash before each brace
    with_wildcards = escaped.replace(r"\{\}", ".+?")
    with_groups = re.sub(r"\\\{(\w+)\\\}", r"(?P<\1>.+?)", with_wildcards)  # `\{name\}` becomes `(?P<name>.+?)`
    return re.compile(with_groups, re.DOTALL)

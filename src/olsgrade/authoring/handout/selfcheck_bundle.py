"""Joins the self-checks' files into plain source, so that a student needs nothing of olsgrade.

They go into one function, which runs with globals of its own: a student's `sum = 0` must not reach them, and their
names must not reach the student.
"""

import json
import re
import textwrap
from collections.abc import Iterable
from typing import Any

from olsgrade import PACKAGE
from olsgrade.common.messages import Message, catalogue

OWN_IMPORT = re.compile(r"^from olsgrade\.(\S+) import (?:\([^)]*\)|.*)\n", re.MULTILINE)
OTHER_IMPORT = re.compile(r"^(?:from \S+ )?import .*\n", re.MULTILINE)
HEAD = re.compile(r'\A"""(.*?)"""\n', re.DOTALL)
KIND = re.compile(r"^def (selfcheck_\w+)", re.MULTILINE)
FIRST = "grading.selfcheck.versions"  # it runs before an old Python meets the rest
ALWAYS = ("grading.selfcheck.example_kinds", "grading.selfcheck.install")
BY_SUBJECT = ("ols.self_checks", "ols.plot_check")  # only for a lesson that calls them
START = 'type(_self_checks)(_self_checks.__code__, {"__builtins__": __builtins__})(globals())'


def joined(lesson_code: str) -> str:
    wanted = (name for name in BY_SUBJECT if any(kind in lesson_code for kind in KIND.findall(_text(name))))
    imported: set[str] = set()

    def once(found: re.Match[str]) -> str:
        is_new = found[0] not in imported
        imported.add(found[0])
        return found[0] if is_new else ""

    texts = [
        HEAD.sub(_as_comment, OWN_IMPORT.sub("", _text(name))) for name in _with_imports([FIRST, *ALWAYS, *wanted])
    ]
    texts.insert(1, 'refuse_old_versions(lesson["words"])\n')
    return re.sub(r"\n{3,}", "\n\n", OTHER_IMPORT.sub(once, "\n".join(texts)))


def program(source: str, lesson: dict[str, Any]) -> str:
    """`source` is what `joined` gave. `lesson` is for `install`, and gains the words that it needs."""
    keys = sorted(set(re.findall(r'"([\w.-]+)"', source)) & catalogue().keys())
    words = {key: Message(key).template for key in keys}
    facts = json.dumps(lesson | {"words": words}, indent=1, ensure_ascii=False)
    body = f"lesson = {facts}\n\n{source}\ninstall(names, [{', '.join(KIND.findall(source))}], lesson)"
    return f"def _self_checks(names):\n{textwrap.indent(body, '    ')}\n\n{START}"


def _text(module: str) -> str:
    return PACKAGE.joinpath(*module.split(".")).with_suffix(".py").read_text("utf-8")


def _with_imports(modules: Iterable[str]) -> list[str]:
    """Each after those that it imports."""
    nested = ([*_with_imports(OWN_IMPORT.findall(_text(name))), name] for name in modules)
    return list(dict.fromkeys(name for each in nested for name in each))


def _as_comment(docstring: re.Match[str]) -> str:
    return textwrap.indent(f"{'-' * 40}\n{docstring[1].strip()}\n", "# ", lambda _: True).replace("# \n", "#\n")

"""Joins the modules of the self-checks into one plain Python program, so that a student needs nothing of olsgrade.

The self-checks are the visible examples that students run in their notebook. Their modules go into one function, which
runs with globals of its own: a student's `sum = 0` must not reach them, and their names must not reach the student.
Modules are named here without the `olsgrade.` in front.
"""

import json
import re
import textwrap
from collections.abc import Iterable
from typing import Any

from olsgrade import PACKAGE
from olsgrade.common.messages import Message, catalogue

# A whole statement such as `from olsgrade.ols.plot_check import ...`. Its group is the module.
OWN_IMPORT = re.compile(r"^from olsgrade\.(\S+) import (?:\([^)]*\)|.*)\n", re.MULTILINE)
OTHER_IMPORT = re.compile(r"^(?:from \S+ )?import .*\n", re.MULTILINE)
MODULE_DOCSTRING = re.compile(r'\A"""(.*?)"""\n', re.DOTALL)
CHECK_FUNCTION = re.compile(r"^def (selfcheck_\w+)", re.MULTILINE)  # one that a lesson may call, as `selfcheck_equal`
FIRST_MODULE = "grading.selfcheck.versions"  # it refuses an old Python, which would fail on the other modules
CORE_MODULES = ("grading.selfcheck.example_kinds", "grading.selfcheck.install")
OPTIONAL_MODULES = ("ols.self_checks", "ols.plot_check")  # only for a lesson that calls them
# This line copies the function `_self_checks`, gives the copy empty globals, and calls it with the notebook's globals.
START = 'type(_self_checks)(_self_checks.__code__, {"__builtins__": __builtins__})(globals())'


def joined(lesson_code: str) -> str:
    """Return, as one text, the source of all the modules that a lesson with this code needs for its self-checks.

    Their imports of each other are dropped, any other import is kept only once, and their docstrings become comments.
    """
    modules = [FIRST_MODULE, *CORE_MODULES]
    for module in OPTIONAL_MODULES:
        its_functions = CHECK_FUNCTION.findall(_source_of(module))
        if any(function in lesson_code for function in its_functions):
            modules.append(module)
    sources = []
    for module in _with_their_imports(modules):
        source = OWN_IMPORT.sub("", _source_of(module))
        sources.append(MODULE_DOCSTRING.sub(_as_comment, source))
    # `FIRST_MODULE` defines `refuse_old_versions`, and the call goes right after it, before the other modules run. The
    # argument has the texts for its error message. `program`, below, writes the line that defines `lesson`.
    sources.insert(1, 'refuse_old_versions(lesson["words"])\n')
    imports_so_far: set[str] = set()

    def drop_if_repeated(import_line: re.Match[str]) -> str:
        """Return the line the first time that it occurs, and "" after that."""
        is_repeated = import_line[0] in imports_so_far
        imports_so_far.add(import_line[0])
        return "" if is_repeated else import_line[0]

    text = OTHER_IMPORT.sub(drop_if_repeated, "\n".join(sources))
    return re.sub(r"\n{3,}", "\n\n", text)  # at most one empty line in a row


def program(source: str, lesson: dict[str, Any]) -> str:
    """Return a program that installs the self-checks in the notebook that runs it.

    `source` is what `joined` returned, and defines the function `install`. The program calls that with the dict
    `lesson`, which has facts such as the lesson's exercises. A student lacks olsgrade's catalogue of messages, so the
    messages that the source uses are added to that dict under "words", in the current language.
    """
    quoted_words = set(re.findall(r'"([\w.-]+)"', source))  # among them are messages' keys, such as "check.set-up"
    message_keys = sorted(quoted_words & catalogue().keys())
    words = {key: Message(key).template for key in message_keys}
    facts = json.dumps(lesson | {"words": words}, indent=1, ensure_ascii=False)
    check_functions = ", ".join(CHECK_FUNCTION.findall(source))
    # `START` calls `_self_checks` with the notebook's globals as `names`, into which `install` puts the functions.
    body = f"lesson = {facts}\n\n{source}\ninstall(names, [{check_functions}], lesson)"
    return f"def _self_checks(names):\n{textwrap.indent(body, '    ')}\n\n{START}"


def _source_of(module: str) -> str:
    return PACKAGE.joinpath(*module.split(".")).with_suffix(".py").read_text("utf-8")


def _with_their_imports(modules: Iterable[str]) -> list[str]:
    """Return these modules and every olsgrade module that they need, once each. Each is listed after its imports."""
    in_order = []
    for module in modules:
        in_order += _with_their_imports(OWN_IMPORT.findall(_source_of(module)))
        in_order.append(module)
    return list(dict.fromkeys(in_order))


def _as_comment(docstring: re.Match[str]) -> str:
    """Return a module's docstring as a comment, under a line of dashes."""
    lines = ["-" * 40, *docstring[1].strip().split("\n")]
    return "".join(f"# {line}\n" if line else "#\n" for line in lines)

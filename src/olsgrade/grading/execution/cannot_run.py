"""Tells an answer that is wrong from one that the grader cannot run.

The second kind may be right, so it gets no mark, and a *flag* asks a person to look. It may need a package or a file
that we lack, or a newer Python or NumPy. `docs/grading.md` has the rule, under "Which code runs".
"""

import re

from olsgrade.common.flags import Flag
from olsgrade.grading.execution.attempt import Attempt
from olsgrade.grading.notebook import libraries, newer_versions
from olsgrade.grading.notebook.answers import Answers

# The packages that olsgrade's extra `students` installs, by the names that they are imported under.
OPTIONAL_PACKAGES = ("mpmath", "pandas", "scipy", "seaborn", "sklearn", "sympy")
# The name at the start of a line that is not indented. It may be one that the line defines.
TOP_LEVEL_NAME = re.compile(r"^(?:def |class |type )?(\w+)", re.MULTILINE)


def flag_for_missing_answer(answers: Answers, exercise: str) -> Flag | None:
    """Return a flag if an exercise for which we found no function may have been answered after all, or else None.

    There are three such cases:

    1. The function may come from a `from x import *` of a module that we lack.
    2. The hand-out came with the function filled in, and the student's answer cell has code but lacks the function.
    3. The function may be in a cell that only a newer Python can read.
    """
    namespace = answers.namespace(chosen={})  # the notebook's code, with the last answer to each exercise
    # A cell is unusable if the student worked on the exercise in it, but it does not parse or lacks the function.
    unusable_cell = answers.unusable_cell(exercise)
    for code in answers.codes:  # case 1
        is_answer_cell = code.cell.tag == exercise
        # A student with an unusable cell tried to write the function, so only imports in the answer cell count.
        if unusable_cell and not is_answer_cell:
            continue
        for statement in code.statements:
            module = libraries.missing_package(namespace, statement) if statement.is_blanket_import else ""
            # A package such as scipy is taken to hold the answer only if the answer cell itself imports from it.
            if module and (is_answer_cell or module not in OPTIONAL_PACKAGES):
                return _missing_module_flag(exercise, module)
    if unusable_cell and not unusable_cell.error and answers.was_given(exercise):  # case 2
        return Flag.with_key("doubt.given-function-gone", exercise)
    return _newer_syntax_flag(answers, exercise, lacked_names=set())  # case 3


def flag_for_failure(answers: Answers, attempt: Attempt) -> Flag | None:
    """Return a flag if an answer may have failed only for want of a module, or of a newer Python or library."""
    if not attempt.suite_run.failures:
        return None
    exercise = attempt.suite.name
    if attempt.missing_module:
        return _missing_module_flag(exercise, attempt.missing_module)
    lacked_names: set[str] = set()
    for error in attempt.errors:
        if "NameError" in error.types:
            quoted_name_if_any = error.message.split("'")[1:2]  # "name 'helper' is not defined" gives ["helper"]
            lacked_names.update(quoted_name_if_any)
        # A SyntaxError comes from importing one of the student's `.py` files. We do not know which, so all are added.
        if "SyntaxError" in error.types:
            own_module_names = (file.cell.tag for file in answers.files.modules.values())
            lacked_names.update(own_module_names)
    return _newer_syntax_flag(answers, exercise, lacked_names) or _newer_function_flag(answers, attempt)


def _missing_module_flag(exercise: str, module: str) -> Flag:
    """Return the flag for a module that we lack: either a package to install, or a file that was not handed in."""
    if module in OPTIONAL_PACKAGES:
        return Flag.with_key("doubt.package-missing", exercise, module=module)
    return Flag.with_key("doubt.file-missing", exercise, module=module)


def _newer_syntax_flag(answers: Answers, exercise: str, lacked_names: set[str]) -> Flag | None:
    """Return a flag if a cell or file that only a newer Python can parse may define the answer or a lacked name.

    `lacked_names` are the functions, variables and modules that the answer may have missed when it ran.
    """
    wanted_names = {exercise, *lacked_names}
    for code in [*answers.codes, *answers.files.modules.values()]:
        if not code.error:  # our Python can parse it
            continue
        # The tag of an answer cell is its exercise's name, and the tag of a `.py` file is its module's name.
        names_in_code = {code.cell.tag, *TOP_LEVEL_NAME.findall(code.cell.source)}
        if wanted_names & names_in_code and (release := newer_versions.release_that_parses(code.python)):
            return Flag.with_key("doubt.newer-syntax", exercise, release=release)
    return None


def _newer_function_flag(answers: Answers, attempt: Attempt) -> Flag | None:
    """Return a flag if the answer failed on a name that our libraries lack, and that newer ones may have.

    Either we know which version added the name, as Python 3.12 added `batched`, or the self-check passed for the
    student while every call raises an error here.
    """
    exercise = attempt.suite.name
    names = (newer_versions.lacking_name(error.message) for error in attempt.errors)  # "" for any other kind of error
    lacked_names = list(filter(None, names))
    for name in lacked_names:
        if release := newer_versions.release_with(name):
            return Flag.with_key("doubt.newer-function", exercise, name=name, release=release)
    every_call_raises = all(verdict.reply.raised for verdict in attempt.suite_run.verdicts)
    if lacked_names and every_call_raises and answers.passed_self_check(exercise):
        return Flag.with_key("doubt.unknown-function", exercise, name=lacked_names[0])
    return None

"""Tells an answer that is wrong from one that we cannot run. The second is left ungraded, and flagged."""

import re

from olsgrade.common.flags import Flag
from olsgrade.grading.execution.attempt import Attempt
from olsgrade.grading.notebook import libraries, newer_versions
from olsgrade.grading.notebook.answers import Answers

# What the extra `students` installs, by the names that they are imported under.
EXTRA = ("mpmath", "pandas", "scipy", "seaborn", "sklearn", "sympy")


def without_function(answers: Answers, name: str) -> Flag | None:
    """For an exercise of which we found no definition: might it be in code that we cannot read, or do not have?"""
    namespace = answers.namespace({})
    for code in answers.codes:
        for statement in code.statements if code.cell.tag == name or not answers.unusable(name) else ():
            missing = libraries.absent(namespace, statement) if statement.blanket_import else ""
            if missing and (missing not in EXTRA or code.cell.tag == name):
                return _missing(name, missing)
    worked_in = answers.unusable(name)
    if worked_in and not worked_in.error and answers.was_given(name):
        return Flag.with_key("doubt.given-function-gone", name)
    return _newer_syntax(answers, name, set())


def behind_failure(answers: Answers, attempt: Attempt) -> Flag | None:
    if not attempt.suite_run.failures:
        return None
    if attempt.missing_module:
        return _missing(attempt.suite.name, attempt.missing_module)
    unknown = {name for each in attempt.errors if "NameError" in each.types for name in each.message.split("'")[1:2]}
    if any("SyntaxError" in each.types for each in attempt.errors):  # in an own file
        unknown |= {code.cell.tag for code in answers.files.modules.values()}
    return _newer_syntax(answers, attempt.suite.name, unknown) or _newer_function(answers, attempt)


def _missing(exercise: str, module: str) -> Flag:
    if module in EXTRA:
        return Flag.with_key("doubt.package-missing", exercise, module=module)
    return Flag.with_key("doubt.file-missing", exercise, module=module)


def _newer_syntax(answers: Answers, exercise: str, unknown: set[str]) -> Flag | None:
    """The function, or a name that it lacks, may be defined in a cell that only a later Python can read."""
    names = {exercise, *unknown}
    for code in [*answers.codes, *answers.files.modules.values()]:
        mentions = {code.cell.tag, *re.findall(r"^(?:def |class |type )?(\w+)", code.cell.source, re.MULTILINE)}
        if code.error and names & mentions and (release := newer_versions.syntax(code.python)):
            return Flag.with_key("doubt.newer-syntax", exercise, release=release)
    return None


def _newer_function(answers: Answers, attempt: Attempt) -> Flag | None:
    """We know the name from a later release, or the self-check passed for the student where no call runs for us."""
    lacking = list(filter(None, (newer_versions.lacking(each.message) for each in attempt.errors)))
    for name in lacking:
        if release := newer_versions.release_with(name):
            return Flag.with_key("doubt.newer-function", attempt.suite.name, name=name, release=release)
    never_runs = all(verdict.reply.raised for verdict in attempt.suite_run.verdicts)
    if lacking and never_runs and answers.passed_self_check(attempt.suite.name):
        return Flag.with_key("doubt.unknown-function", attempt.suite.name, name=lacking[0])
    return None

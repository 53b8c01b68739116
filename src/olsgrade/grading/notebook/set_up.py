"""Recognises the code of the self-checks, which are the examples that students run in their notebook.

That code is in a file beside the notebook, or in the notebook itself. The *set-up cell*, which is a lesson's first code
cell, loads it.
"""

import re

# In the instructor's solution, this line marks where the self-checks are to be loaded. `PLACE` finds it, together with
# the `exec(...)` under it, if there is one.
MARKER = "# The next line loads the self-checks. You do not need to read it."
PLACE = re.compile(rf"^{re.escape(MARKER)}(\nexec\(.*)?$", re.MULTILINE)
# These two lines stand around the self-checks' code, in a file or a notebook, and around the lines that load that code.
BEGIN = "# region The self-checks"
END = "# endregion The self-checks"
CODE = re.compile(rf"^{BEGIN}\b(?:.*+\n)+?{END}$", re.MULTILINE)  # from `BEGIN` to `END`
# A browser or an LMS may add to the file's name, as in `remedies-selfchecks (1).py`, or rewrite its hyphen.
FILE_NAME = re.compile(r"[-_ ]selfchecks(?![a-z])[^/]*\.py(\.txt)?$", re.IGNORECASE)


def file_name(assignment: str) -> str:
    """Return the name of the file with this assignment's self-checks. Its hyphen keeps it from being imported."""
    return f"{assignment}-selfchecks.py"


def is_self_checks_file(name: str) -> bool:
    """Tell whether a file of this name holds the self-checks of some assignment, and so is nobody's work."""
    return FILE_NAME.search(name) is not None


def without_self_checks(source: str) -> str:
    """Return the source without the self-checks' code, which grading does not need.

    The line `BEGIN` stays as a placeholder, so that a caller can find the place and put other code there.
    """
    return CODE.sub(BEGIN, source) if BEGIN in source else source  # `in` is quicker than the search

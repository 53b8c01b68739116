"""Where the self-checks stand: in a file beside the notebook, which a part of the set-up cell loads."""

import re

MARKER = "# The next line loads the self-checks. You do not need to read it."  # in a solution
PLACE = re.compile(rf"^{re.escape(MARKER)}(\nexec\(.*)?$", re.MULTILINE)
# These stand around the lines that load the self-checks, and around their code, be it in their file or in a notebook.
BEGIN, END = "# region The self-checks", "# endregion The self-checks"
CODE = re.compile(rf"^{BEGIN}\b(?:.*+\n)+?{END}$", re.MULTILINE)
# A browser or an LMS may add to the file's name, as in `remedies-selfchecks (1).py`, or rewrite its hyphen.
FILE_NAME = re.compile(r"[-_ ]selfchecks(?![a-z])[^/]*\.py(\.txt)?$", re.IGNORECASE)


def file_name(assignment: str) -> str:
    """Return the name of the file with this assignment's self-checks. Its hyphen keeps it from being imported."""
    return f"{assignment}-selfchecks.py"


def is_self_checks_file(name: str) -> bool:
    """Tell whether a file of this name holds the self-checks of some assignment, and so is nobody's work."""
    return FILE_NAME.search(name) is not None


def without_self_checks(source: str) -> str:
    """Return the source with only `BEGIN` in place of the self-checks, which nothing that is graded needs."""
    return CODE.sub(BEGIN, source) if BEGIN in source else source

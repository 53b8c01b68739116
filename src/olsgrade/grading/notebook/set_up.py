"""Where the self-checks stand in a lesson's set-up cell."""

import re

MARKER = "# The next line loads the self-checks. You do not need to read it."  # in a solution
PLACE = re.compile(rf"^{re.escape(MARKER)}(\nexec\(.*)?$", re.MULTILINE)
BEGIN, END = "# region The self-checks", "# endregion The self-checks"  # around their code, in a hand-out
CODE = re.compile(rf"^{BEGIN}\b(?:.*+\n)+?{END}$", re.MULTILINE)


def without_self_checks(source: str) -> str:
    """Their code is nobody's answer, and nothing that is graded needs it."""
    return CODE.sub(BEGIN, source) if BEGIN in source else source

"""The line in a lesson's set-up cell that loads the self-checks."""

import re

MARKER = "# The next line loads the self-checks. You do not need to read it."
PLACE = re.compile(rf"^{re.escape(MARKER)}(\nexec\(.*)?$", re.MULTILINE)

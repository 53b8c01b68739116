"""Reads a time as an LMS writes it out, such as "Sunday, 17 January 2027, 3:15 AM"."""

import datetime
import re

LANGUAGES = ["en", "de", "es", "fr", "nl"]
CLOCK = re.compile(r"\d:\d\d")
EITHER_ORDER = re.compile(r"(?<![\d/.-])\d\d?[/.-]\d\d?[/.-]\d")  # 04/09/2026 could be either of two days
MAX_LENGTH = 80


def written_out(text: str) -> datetime.datetime | None:
    """None unless it names the day, the month, the year and the time of day beyond doubt. It has no zone."""
    if len(text) > MAX_LENGTH or not CLOCK.search(text) or EITHER_ORDER.search(text):
        return None
    import dateparser  # slow to import

    return dateparser.parse(text, languages=LANGUAGES, settings={"STRICT_PARSING": True, "PARSERS": ["absolute-time"]})

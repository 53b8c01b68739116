"""Reads a time as an LMS writes it. A text that could mean either of two times is not read."""

import datetime
import functools
import re
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

LANGUAGES = ["en", "de", "es", "fr", "nl"]
CLOCK = re.compile(r"\d:\d\d")
AMBIGUOUS_DATE = re.compile(r"(?<![\d/.-])\d\d?[/.-]\d\d?[/.-]\d")  # 04/09/2026 could be in April or in September
MAX_LENGTH = 80  # a longer text is not taken for a written-out time
# Such as "2027-01-17 03:15:00 UTC", "2027-01-17T03:15:00+01:00" or "2027-01-17 03:15 Europe/Amsterdam".
STAMP = re.compile(r"(?P<time>\d{4}-?\d\d-?\d\d[ T][\d:.]{4,}) ?(?P<offset>[+-][\d:]+)? ?(?P<zone>[A-Za-z][\w/+-]*)?")
SAKAI_STAMP = re.compile(r"\d{17}")  # in UTC, down to the millisecond: 20270117031500000
UTC_NAMES = ("", "Z", "UTC", "GMT")


def stamped(text: str) -> tuple[datetime.datetime, str]:
    """Parse a time stamp such as "2027-01-17 03:15:00 UTC". Raise ValueError for a text of any other form.

    The result is a pair: the time, and any letters for a zone that we could not apply to it.

    - With an offset, a zone's full name, "UTC", or no zone at all (which is taken for UTC): `(the time in UTC, "")`.
    - With only letters such as CST, which stand for several zones: `(the time without a zone, "CST")`.
    """
    if SAKAI_STAMP.fullmatch(text):
        return datetime.datetime.strptime(text + "Z", "%Y%m%d%H%M%S%f%z"), ""
    parts = STAMP.fullmatch(text)
    if parts is None:
        raise ValueError(text)
    time = datetime.datetime.fromisoformat(parts["time"] + (parts["offset"] or ""))
    zone = parts["zone"] or ""
    if time.tzinfo:  # the stamp has an offset, so any zone after it is ignored
        return time.astimezone(datetime.UTC), ""
    if zone.upper() in UTC_NAMES:
        return time.replace(tzinfo=datetime.UTC), ""
    if "/" not in zone:  # a zone's full name has one, as in Europe/Amsterdam
        return time, zone
    try:
        return time.replace(tzinfo=ZoneInfo(zone)).astimezone(datetime.UTC), ""
    except (ZoneInfoNotFoundError, OSError) as error:
        raise ValueError(text) from error


@functools.lru_cache(maxsize=4096)
def parse_written_out(text: str) -> datetime.datetime | None:
    """Parse a time that is written for people, such as "Sunday, 17 January 2027, 3:15 AM".

    Return None unless the text has the day, the month, the year and the time of day, in one of the `LANGUAGES`. A date
    such as 04/09/2026, whose day cannot be told from its month by its form, gives None too.
    """
    if len(text) > MAX_LENGTH or not CLOCK.search(text) or AMBIGUOUS_DATE.search(text):
        return None
    import dateparser  # slow to import

    return dateparser.parse(text, languages=LANGUAGES, settings={"STRICT_PARSING": True, "PARSERS": ["absolute-time"]})

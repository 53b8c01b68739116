"""Reads a time as an LMS writes it. What could mean either of two times is not read."""

import datetime
import functools
import re
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

LANGUAGES = ["en", "de", "es", "fr", "nl"]
CLOCK = re.compile(r"\d:\d\d")
EITHER_ORDER = re.compile(r"(?<![\d/.-])\d\d?[/.-]\d\d?[/.-]\d")  # 04/09/2026 could be either of two days
MAX_LENGTH = 80
STAMP = re.compile(r"(?P<time>\d{4}-?\d\d-?\d\d[ T][\d:.]{4,}) ?(?P<offset>[+-][\d:]+)? ?(?P<zone>[A-Za-z][\w/+-]*)?")
UTC = ("", "Z", "UTC", "GMT")


def stamped(text: str) -> tuple[datetime.datetime, str]:
    """Of a stamp like 2027-01-17 03:15:00 UTC. With no zone, it is in UTC. Raises ValueError for any other form.

    Letters like CST stand for several zones. They come back as they are, beside a time that has no zone.
    """
    if len(text) == 17 and text.isdecimal():  # Sakai's, down to the millisecond
        return datetime.datetime.strptime(text + "Z", "%Y%m%d%H%M%S%f%z"), ""
    parts = STAMP.fullmatch(text)
    if parts is None:
        raise ValueError(text)
    time, zone = datetime.datetime.fromisoformat(parts["time"] + (parts["offset"] or "")), parts["zone"] or ""
    if time.tzinfo or zone.upper() in UTC:
        return time.replace(tzinfo=time.tzinfo or datetime.UTC).astimezone(datetime.UTC), ""
    try:
        return (time.replace(tzinfo=ZoneInfo(zone)).astimezone(datetime.UTC), "") if "/" in zone else (time, zone)
    except (ZoneInfoNotFoundError, OSError) as error:
        raise ValueError(text) from error


@functools.lru_cache(maxsize=4096)
def written_out(text: str) -> datetime.datetime | None:
    """Like "Sunday, 17 January 2027, 3:15 AM". None unless it has the day, the month, the year and the time."""
    if len(text) > MAX_LENGTH or not CLOCK.search(text) or EITHER_ORDER.search(text):
        return None
    import dateparser  # slow to import

    return dateparser.parse(text, languages=LANGUAGES, settings={"STRICT_PARSING": True, "PARSERS": ["absolute-time"]})

"""Reads the student and the time from the names in an LMS's "download all" archive."""

import contextlib
import itertools
import re
from collections import defaultdict
from collections.abc import Iterator

import dateutil.parser

from olsgrade.classroom.entries import Entry
from olsgrade.classroom.records import Origin
from olsgrade.notebook.cells import UnreadableError

CANVAS = re.compile(
    r"(?P<prefix>(?:(?P<early>LATE_)?anon_(?P<anonymous>[^_]+)|(?P<name>[^A-Z ]*?)(?P<late>_LATE)?_(?P<id>\d+))"
    r"_(?:(?P<attachment>\d{3,})_|(?=(?:text|link)\.html$))).+"
)
MOODLE = re.compile(r"(?P<prefix>(?P<name>.*?)(?:_(?P<id>\d+))?_assignsubmission_).*")
BRIGHTSPACE = re.compile(r"(?P<id>\d+)-\d+ - (?P<name>.+?) - (?P<time>(?:(?! - ).)*\d{4}.*?)(?: - .+)?")
BLACKBOARD = re.compile(r"(?P<prefix>.+?)_attempt_(?P<time>\d{4}(?:-\d\d){5})(?:(?P<receipt>\.txt)|_.+)")

Claims = Iterator[tuple[Entry, Origin]]


def recognise(entries: list[Entry]) -> dict[Entry, Origin]:
    """Whose each entry is, for those that an LMS named. The first pattern that fits an entry wins."""
    claims: dict[Entry, Origin] = {}
    for lms in (_moodle, _brightspace, _blackboard, _canvas):
        claims |= lms([entry for entry in entries if entry not in claims])
    return claims


def is_receipt(entry: Entry) -> bool:
    return bool((match := BLACKBOARD.fullmatch(entry.name)) and match["receipt"])


def _matches(pattern: re.Pattern[str], entries: list[Entry]) -> Iterator[tuple[Entry, re.Match[str]]]:
    for entry in entries:
        if match := next(filter(None, map(pattern.fullmatch, entry.parts)), None):
            yield entry, match


def _moodle(entries: list[Entry]) -> Claims:
    for entry, match in _matches(MOODLE, entries):
        feedback = f"{match['prefix']}file_/feedback.html"
        yield entry, Origin(match["id"] or match["name"], match["name"], "Moodle", feedback=feedback)


def _brightspace(entries: list[Entry]) -> Claims:
    for entry, match in _matches(BRIGHTSPACE, entries):
        submitted = None
        # Without a month's name, 04/09 could be either of two days. Other languages are not guessed at.
        if re.search(r"[^\W\d]{3}", match["time"]):
            with contextlib.suppress(ValueError, OverflowError):
                submitted = dateutil.parser.parse(
                    re.sub(r" (\d\d?)[:_]?(\d\d)(\s?[AaPp][Mm])?$", r" \1:\2\3", match["time"])
                )
        yield entry, Origin(match["id"], match["name"], "Brightspace", submitted)


def _blackboard(entries: list[Entry]) -> Claims:
    found = list(_matches(BLACKBOARD, entries))
    people = {}
    for entry, match in found:
        with contextlib.suppress(UnreadableError):
            first_line = entry.read(1 << 20).decode("utf-8-sig", "replace").split("\n")[0] if match["receipt"] else ""
            if person := re.fullmatch(r"[^:]+:(.*)\(([^()]+)\)\s*", first_line):
                people[match["prefix"]] = person[2], person[1].strip()
    # The prefix is <title>_<username>, and either may hold underscores. Receipts tell; else what all share does.
    titles = [prefix.removesuffix(username) for prefix, (username, _) in people.items() if prefix.endswith(username)]
    title = titles[0] if titles else _shared_start([match["prefix"] for _, match in found])
    for entry, match in found:
        username, name = people.get(match["prefix"], (match["prefix"].removeprefix(title), ""))
        with contextlib.suppress(ValueError):
            yield (entry, Origin(username, name, "Blackboard", dateutil.parser.parse(match["time"].replace("-", ""))))


def _shared_start(prefixes: list[str]) -> str:
    fields = zip(*(prefix.split("_")[:-1] for prefix in prefixes), strict=False)
    return "".join(f"{same[0]}_" for same in itertools.takewhile(lambda each: len(set(each)) == 1, fields))


def _canvas(entries: list[Entry]) -> Claims:
    """The pattern is loose, and hw_2026_001_ann.ipynb fits it. So the names must also behave as Canvas's do."""
    depth = min((len(entry.parts) for entry in entries if entry.opener), default=0)
    level = [entry for entry in entries if entry.opener and len(entry.parts) == depth]
    found = [(entry, match) for entry in level if (match := CANVAS.fullmatch(entry.name))]
    names = defaultdict(set)
    for _, match in found:
        names[match["id"] or match["anonymous"]].add(match["name"])
    attachments = [match["attachment"] for _, match in found if match["attachment"]]
    one_name_each = all(len(each) == 1 for each in names.values())
    plausible = len(found) > len(level) / 2 and len(found) <= 4 * len(names)
    if plausible and one_name_each and len(set(attachments)) == len(attachments):
        for entry, match in found:
            late = bool(match["late"] or match["early"])
            feedback = f"{match['prefix']}feedback.html" if match["attachment"] else ""
            yield (
                entry,
                Origin(match["id"] or match["anonymous"], match["name"] or "", "Canvas", None, late, feedback),
            )

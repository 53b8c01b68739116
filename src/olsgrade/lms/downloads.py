"""Reads the student and the time from the names in an LMS's "download all" archive."""

import contextlib
import itertools
import re
from collections.abc import Iterator
from functools import partial

import dateutil.parser
from msgspec.structs import replace

from olsgrade.course import Assignment
from olsgrade.entries import Entry, is_work
from olsgrade.lms import gradescope, times
from olsgrade.lms.origin import Origin
from olsgrade.notebook import titles
from olsgrade.notebook.cells import UnreadableError

CANVAS = re.compile(
    r"(?P<prefix>(?:(?P<early>LATE_)?anon_(?P<anonymous>[^_]+)|(?P<name>[^A-Z ]*?)(?P<late>_LATE)?_(?P<id>\d+))"
    r"(?!(?<=_\d)_\d{3,}_\d{3,}_|(?<=_\d\d)_\d{3,}_\d{3,}_)"  # in team_2_4101_880021_, the 2 is part of the name
    r"_(?:(?P<attachment>\d{3,})_|(?=(?:text|link)\.html$))).+"
)
CANVAS_QUIZ = re.compile(r"(?P<name>[^A-Z ]*?)(?P<id>\d+)_question_\d+_(?P<attachment>\d+)_.+")
MOODLE = re.compile(r"(?P<prefix>(?P<name>.*?)(?:_(?P<id>\d+))?_assignsubmission_).*")
BRIGHTSPACE = re.compile(r"(?P<id>\d+)-\d+ - (?P<name>.+?) - (?P<time>(?:(?! - ).)*\d{4}.*?)(?: - .+)?")
BLACKBOARD = re.compile(r"(?P<prefix>.+?)_attempt_(?P<time>\d{4}(?:-\d\d){5})(?:(?P<receipt>\.txt)|_.+)")

Claims = Iterator[tuple[Entry, Origin]]


def recognise(assignment: Assignment, entries: list[Entry]) -> dict[Entry, Origin]:
    """Whose each entry is, for those that an LMS named. The first pattern that fits an entry wins."""
    claims: dict[Entry, Origin] = {}
    for lms in (gradescope.claims, _moodle, _brightspace, _blackboard, _canvas_quiz, partial(_canvas, assignment)):
        claims |= lms([entry for entry in entries if entry not in claims])
    return claims


def is_receipt(entry: Entry) -> bool:
    return bool((match := BLACKBOARD.fullmatch(entry.name)) and match["receipt"])


def original_name(path: str) -> str:
    """A file's path, less what an LMS put around its name."""
    folder, slash, name = path.rpartition("/")
    if canvas := CANVAS.fullmatch(name):
        return folder + slash + re.sub(r"-\d(?=\.\w+$)", "", name.removeprefix(canvas["prefix"]))
    prefix = r"^.*(_assignsubmission_file_|_attempt_\d{4}(-\d\d){5}_|_question_\d+_\d+_|^\d+-\d+ - .* - )"
    return folder + slash + re.sub(prefix, "", name)


def _matches(pattern: re.Pattern[str], entries: list[Entry]) -> Iterator[tuple[Entry, re.Match[str]]]:
    for entry in entries:
        if match := next(filter(None, map(pattern.fullmatch, entry.parts)), None):
            yield entry, match


def _moodle(entries: list[Entry]) -> Claims:
    for entry, match in _matches(MOODLE, entries):
        feedback = f"{match['prefix']}file_/feedback.html" if match["id"] else ""  # the default team has no number
        yield entry, Origin(match["id"] or match["name"], match["name"], "Moodle", feedback=feedback)


def _brightspace(entries: list[Entry]) -> Claims:
    for entry, match in _matches(BRIGHTSPACE, entries):
        with_colon = re.sub(r" (\d\d?)[:_]?(\d\d)(\s?[AaPp]\.?[Mm]\.?)?$", r" \1:\2\3", match["time"])
        is_flat = match.string == entry.name and entry.opener
        feedback = (
            f"{match.string[: match.end('time')]} - feedback.html" if is_flat else f"{match.string}/feedback.html"
        )
        yield entry, Origin(match["id"], match["name"], "Brightspace", times.written_out(with_colon), feedback=feedback)


def _blackboard(entries: list[Entry]) -> Claims:
    found = list(_matches(BLACKBOARD, entries))
    people = {}
    for entry, match in found:
        with contextlib.suppress(UnreadableError):
            first_line = entry.read(1 << 20).decode("utf-8-sig", "replace").split("\n")[0] if match["receipt"] else ""
            person = re.fullmatch(r"[^:]+:(.*)\(([^()]+)\)\s*", first_line)
            if person and match["prefix"].endswith(f"_{person[2]}"):
                people[match["prefix"]] = person[2], person[1].strip()
    # The prefix is <title>_<username>, and either may hold underscores. Receipts tell; else what all share does.
    titles = [prefix.removesuffix(username) for prefix, (username, _) in people.items()]
    title = titles[0] if titles else _shared_start([match["prefix"] for _, match in found])
    for entry, match in found:
        username, name = people.get(match["prefix"], (match["prefix"].removeprefix(title), ""))
        with contextlib.suppress(ValueError):
            yield (entry, Origin(username, name, "Blackboard", dateutil.parser.parse(match["time"].replace("-", ""))))


def _shared_start(prefixes: list[str]) -> str:
    fields = zip(*(prefix.split("_")[:-1] for prefix in prefixes), strict=False)
    return "".join(f"{same[0]}_" for same in itertools.takewhile(lambda each: len(set(each)) == 1, fields))


def _canvas_quiz(entries: list[Entry]) -> Claims:
    for entry in entries:
        if entry.opener and (match := CANVAS_QUIZ.fullmatch(entry.name)):
            yield entry, Origin(match["id"], match["name"].strip("_"), "Canvas", attempt=int(match["attachment"]))


def _canvas(assignment: Assignment, entries: list[Entry]) -> Claims:
    """The pattern is loose, and lab_2026_001_s1.ipynb fits it. So the names must also behave as Canvas's do."""
    work = [entry for entry in entries if entry.is_work] or [entry for entry in entries if entry.opener]
    depth = min((len(entry.parts) for entry in work), default=0)
    found: dict[Entry, Origin] = {}
    prefixes = set()
    for entry in entries:
        match = CANVAS.fullmatch(entry.name) if entry.opener and len(entry.parts) == depth else None
        if match and not titles.is_only_the_works(match["name"] or "", assignment):
            found[entry] = _canvas_origin(match)
            prefixes.add(match["prefix"])
    users = {origin.student for origin in found.values()}
    one_name_each = len({(origin.student, origin.name) for origin in found.values()}) == len(users)
    distinct_files = len(prefixes) == len(found)
    notebooks = len(found.keys() & work)
    if one_name_each and distinct_files and len(work) / 2 < notebooks <= 5 * len(users):
        yield from found.items()


def _canvas_origin(match: re.Match[str]) -> Origin:
    late = bool(match["late"] or match["early"])
    origin = Origin(match["id"] or match["anonymous"], match["name"] or "", "Canvas", late=late)
    if not match["attachment"]:
        return origin
    # Canvas hands feedback back under this file's name, so it must be a file of the same kind.
    ending = ".zip" if match.string.lower().endswith(".zip") else ".ipynb"
    feedback = f"{match['prefix']}feedback{ending}" if is_work(match.string) else ""
    return replace(origin, feedback=feedback, attempt=int(match["attachment"]))

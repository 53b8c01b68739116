"""Which version each time in a sheet belongs to, where the download has no times and the two come in separately."""

import datetime
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from zoneinfo import ZoneInfo

from olsgrade.results.decisions.on_roster import PARTICIPANT, TEAM, RosterSheet, SheetStatus
from olsgrade.results.people.id_lookup import IdLookup
from olsgrade.results.people.submissions import UNKNOWN_TIME, Submission

MOMENT = datetime.timedelta(minutes=2)  # between saving a file and the time that the sheet gives for that
ZONES = datetime.timedelta(hours=14)  # the most that a sheet's clock is ahead of UTC


@dataclass(frozen=True)
class SheetTime:
    upload: SheetStatus
    since: datetime.datetime  # when a sheet first showed it
    is_newer: bool = False  # it is later than this version, and no other version has come in since


def match(submissions: Iterable[Submission], sheets: list[RosterSheet], zone: ZoneInfo) -> dict[str, SheetTime]:
    """By submission. It goes by what the files were called, so it holds whatever a student's id is now."""
    rows = [
        (roster_row, sheet.at) for sheet in sheets for roster_row in sheet.roster_rows if PARTICIPANT in roster_row.ids
    ]
    lookup: IdLookup[int] = IdLookup()
    for place, (roster_row, _) in enumerate(rows):
        lookup.add(place, roster_row.ids | ({TEAM: roster_row.team} if roster_row.team else {}))
    sources: dict[tuple[str, tuple[int, ...]], list[Submission]] = defaultdict(list)
    for submission in submissions if rows else ():
        origin = submission.origin
        if origin.lms and not origin.submitted:
            of_team = lookup.with_ids({TEAM: origin.name}) if origin.name else []
            sources[origin.student, tuple(of_team or lookup.with_ids(origin.ids))].append(submission)
    found: dict[str, SheetTime] = {}
    for (_, places), versions in sources.items():
        uploads: list[SheetTime] = []
        for roster_row, since in map(rows.__getitem__, places):
            if roster_row.upload:
                _add(uploads, SheetTime(roster_row.upload, since))
        found |= _paired(versions, uploads, zone)
    return found


def _add(known: list[SheetTime], new: SheetTime) -> None:
    """Times only go forward, so last week's sheet takes no penalty away."""
    last, time = known[-1].upload.time if known else None, new.upload.time
    if known and time == last:
        known[-1] = SheetTime(new.upload, known[-1].since)
    elif last is None or (time is not None and time > last):
        known.append(new)


def _paired(versions: list[Submission], uploads: list[SheetTime], zone: ZoneInfo) -> dict[str, SheetTime]:
    """A time goes to the last version that was here when it was first shown or, failing that, to the next."""
    found: dict[str, SheetTime] = {}
    for listed in uploads:
        before = [each for each in versions if each.arrived <= listed.since]
        after = versions[len(before) :]
        is_since = bool(before) and _came_after(listed, before[-1], zone)
        is_the_nexts = bool(before and after) and is_after_its_files(listed, before[-1]) and _fits(listed, after[0])
        if before and before[-1].id not in found and not is_since and not is_the_nexts:
            found[before[-1].id] = listed
        elif after:
            found[after[0].id] = listed
        else:
            earlier = found.get(before[-1].id)
            has_a_time = earlier is not None and earlier.upload.time is not None
            found[before[-1].id] = SheetTime(listed.upload, listed.since, is_newer=is_since or has_a_time)
    return found


def is_after_its_files(listed: SheetTime, version: Submission) -> bool:
    """Then the student pressed Submit later, or handed in other files that we do not have."""
    time, changed = listed.upload.time, version.origin.changed
    return bool(
        time and changed and changed + MOMENT < time.replace(tzinfo=None) <= listed.since.replace(tzinfo=None) + ZONES
    )


def _fits(listed: SheetTime, version: Submission) -> bool:
    time, changed = listed.upload.time, version.origin.changed
    return bool(time and changed and abs(time.replace(tzinfo=None) - changed) <= MOMENT)


def _came_after(listed: SheetTime, version: Submission, zone: ZoneInfo) -> bool:
    """The upload was made between grading this version and taking in the sheet."""
    time = listed.upload.time
    return bool(time and UNKNOWN_TIME < version.arrived < time.replace(tzinfo=zone) <= listed.since)

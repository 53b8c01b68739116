"""Which version each time in Moodle's worksheets belongs to. The zip has no times, and the two come in separately."""

import datetime
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from zoneinfo import ZoneInfo

from olsgrade.decisions.on_roster import Roster, Upload
from olsgrade.people import names
from olsgrade.people.submissions import Submission


@dataclass(frozen=True)
class Listed:
    upload: Upload
    since: datetime.datetime  # when a sheet first showed it
    is_newer: bool = False  # it is later than this version, and no other version has come in since


def match(submissions: Sequence[Submission], rosters: list[Roster], zone: ZoneInfo) -> dict[str, Listed]:
    """By submission. It goes by what the files were called, so it holds whatever a student's id is now."""
    by_id: dict[str, list[Listed]] = defaultdict(list)
    by_team: dict[str, list[Listed]] = defaultdict(list)
    for roster in rosters:
        for member in roster.members:
            if member.upload:
                _add(by_id[member.id], Listed(member.upload, roster.at))
                _add(by_team[names.squeezed(member.team or "")], Listed(member.upload, roster.at))
    teams = {names.squeezed(member.team or "") for roster in rosters for member in roster.members} - {""}
    sources: dict[tuple[str, str], list[Submission]] = defaultdict(list)
    for submission in submissions:
        if submission.origin.lms == "Moodle":
            name = names.squeezed(submission.origin.name)
            sources[submission.origin.student, name if name in teams else ""].append(submission)
    found: dict[str, Listed] = {}
    for (number, team), versions in sources.items():
        found |= _paired(versions, by_team[team] if team else by_id[number], zone)
    return found


def _add(known: list[Listed], new: Listed) -> None:
    """Times only go forward, so last week's sheet takes no penalty away."""
    last, time = known[-1].upload.time if known else None, new.upload.time
    if known and time == last:
        known[-1] = Listed(new.upload, known[-1].since)
    elif last is None or (time is not None and time > last):
        known.append(new)


def _paired(versions: list[Submission], uploads: list[Listed], zone: ZoneInfo) -> dict[str, Listed]:
    """A time goes to the last version that was here when it was first shown or, failing that, to the next."""
    found: dict[str, Listed] = {}
    for listed in uploads:
        before = [each for each in versions if each.arrived <= listed.since]
        after = versions[len(before) :]
        is_since = bool(before) and _came_after(listed, before[-1], zone)
        if before and before[-1].id not in found and not is_since:
            found[before[-1].id] = listed
        elif after:
            found[after[0].id] = listed
        else:
            earlier = found.get(before[-1].id)
            has_a_time = earlier is not None and earlier.upload.time is not None
            found[before[-1].id] = Listed(listed.upload, listed.since, is_newer=is_since or has_a_time)
    return found


def _came_after(listed: Listed, version: Submission, zone: ZoneInfo) -> bool:
    """The upload was made between grading this version and taking in the sheet. Format 1 kept no such time."""
    time = listed.upload.time
    return bool(time and version.places and version.arrived < time.replace(tzinfo=zone) <= listed.since)

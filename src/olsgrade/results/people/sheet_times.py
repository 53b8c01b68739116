"""Works out which version of a student's work each time in a grade sheet belongs to.

Moodle's download does not say when work was handed in. Its grade sheet does, but only for each student's last upload.
The instructor may give us several downloads and sheets, in any order, so the times have to be paired with the versions.

Four times play a part:

- `SheetTime.status.time`: when the student handed in, as the sheet says. It has no zone.
- `SheetTime.first_shown`: when olsgrade first took in a sheet with that time.
- `Submission.arrived`: when olsgrade took in a version.
- `Submission.origin.changed`: when the newest of a version's files was saved, as the download says. It has no zone.
"""

import datetime
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace
from zoneinfo import ZoneInfo

from olsgrade.results.decisions.on_roster import PARTICIPANT, TEAM, RosterSheet, SheetStatus
from olsgrade.results.people.id_lookup import IdLookup
from olsgrade.results.people.submissions import UNKNOWN_TIME, Submission

SAME_UPLOAD = datetime.timedelta(minutes=2)  # the most between the saving of a file and the sheet's time for it
MAX_UTC_OFFSET = datetime.timedelta(hours=14)  # the most that a sheet's clock can be ahead of UTC


@dataclass(frozen=True)
class SheetTime:
    """What a grade sheet says of one upload."""

    status: SheetStatus
    first_shown: datetime.datetime
    is_newer: bool = False  # it is a later upload than the version that it is paired with, and we lack its files


def match(submissions: Iterable[Submission], sheets: list[RosterSheet], zone: ZoneInfo) -> dict[str, SheetTime]:
    """Return the sheets' time for each submission that came from an LMS without one, by the submission's id.

    A submission's rows are looked up by the team's name or the ids that the LMS put on its files. So a submission keeps
    its time even if the instructor reassigns it to another student. `zone` is the time zone of the sheets' times.
    """
    sheet_times, positions_by_id = _index_rows(sheets)
    if not sheet_times:
        return {}
    # Group each student's versions. The key is the student's id in the download, and the positions of their rows.
    versions_by_rows: dict[tuple[str, tuple[int, ...]], list[Submission]] = defaultdict(list)
    for submission in submissions:
        origin = submission.origin
        if origin.lms and not origin.submitted:  # it came from an LMS, whose download gave no time
            # Try the team's name first, since the number on a team's files may happen to be a student's number too.
            team_positions = positions_by_id.with_ids({TEAM: origin.name}) if origin.name else []
            positions = team_positions or positions_by_id.with_ids(origin.ids)
            versions_by_rows[origin.student, tuple(positions)].append(submission)
    by_submission: dict[str, SheetTime] = {}
    for (_, row_positions), versions in versions_by_rows.items():
        uploads = _distinct_uploads(sheet_times[position] for position in row_positions)
        by_submission |= _pair(versions, uploads, zone)
    return by_submission


def is_after_its_files(sheet_time: SheetTime, version: Submission) -> bool:
    """Tell whether the sheet's time is more than two minutes after the version's newest file was saved.

    Then the student pressed Submit later, or handed in other files that we do not have. The answer is False if either
    time is missing, or if the sheet's time is impossible: later than any clock showed when we took in the sheet.
    """
    if not sheet_time.status.time or not version.origin.changed:
        return False
    handed_in = sheet_time.status.time.replace(tzinfo=None)
    latest_possible = sheet_time.first_shown.replace(tzinfo=None) + MAX_UTC_OFFSET  # `first_shown` is in UTC
    return version.origin.changed + SAME_UPLOAD < handed_in <= latest_possible


def _index_rows(sheets: list[RosterSheet]) -> tuple[list[SheetTime | None], IdLookup[int]]:
    """Return a list of the upload in each row of Moodle's sheets, and a look-up from ids to positions in the list.

    Moodle's rows are the ones with a participant number. A row that shows no upload gives None. The look-up also finds
    a row by its team's name.
    """
    sheet_times: list[SheetTime | None] = []
    positions_by_id: IdLookup[int] = IdLookup()
    for sheet in sheets:
        for row in sheet.roster_rows:
            if PARTICIPANT in row.ids:
                team_id = {TEAM: row.team} if row.team else {}
                positions_by_id.add(len(sheet_times), row.ids | team_id)
                sheet_times.append(SheetTime(row.status, sheet.at) if row.status else None)
    return sheet_times, positions_by_id


def _distinct_uploads(sheet_times: Iterable[SheetTime | None]) -> list[SheetTime]:
    """Return a student's separate uploads, oldest first, from what one sheet after another says of them.

    Each sheet's time is compared with that of the last upload so far. A missing time counts as earlier than any other.

    - The same time is the same upload, and only updates its status.
    - A later time is a new upload.
    - An earlier time is passed over, so that giving last week's sheet again takes no penalty away.
    """
    uploads: list[SheetTime] = []
    for sheet_time in filter(None, sheet_times):
        time = sheet_time.status.time
        last_time = uploads[-1].status.time if uploads else None
        if uploads and time == last_time:  # also if both are missing
            uploads[-1] = replace(uploads[-1], status=sheet_time.status)
        elif last_time is None or (time is not None and time > last_time):
            uploads.append(sheet_time)
    return uploads


def _pair(versions: list[Submission], uploads: list[SheetTime], zone: ZoneInfo) -> dict[str, SheetTime]:
    """Pair one student's uploads with their versions, both oldest first. Return the uploads by the version's id.

    An upload is placed by comparing its `first_shown` with the times at which the versions arrived:

    1. An upload shown before all versions goes to the first version.
    2. An upload shown between two versions goes to the preceding version, unless one of these sends it to the next:
       - The preceding version has an upload already.
       - The student made the upload after the preceding version arrived.
       - The upload's time is too late for the preceding version's files, and fits the following version's files.
    3. An upload shown after all versions goes to the last version. We may not have this upload's files yet, so it is
       marked `is_newer` if the student made it after that version arrived, or if the version already has a time.

    A version that is given several uploads keeps the last.
    """
    paired: dict[str, SheetTime] = {}
    for upload in uploads:
        arrived_before = [version for version in versions if version.arrived <= upload.first_shown]
        arrived_after = versions[len(arrived_before) :]  # all the others
        if not arrived_before:  # rule 1
            paired[versions[0].id] = upload
            continue
        preceding = arrived_before[-1]
        was_made_later = _was_made_after_arrival(upload, preceding, zone)
        if arrived_after:  # rule 2
            following = arrived_after[0]
            fits_only_following = is_after_its_files(upload, preceding) and _fits_its_files(upload, following)
            goes_to_following = preceding.id in paired or was_made_later or fits_only_following
            paired[following.id if goes_to_following else preceding.id] = upload
        else:  # rule 3
            has_a_time_already = preceding.id in paired and paired[preceding.id].status.time is not None
            paired[preceding.id] = replace(upload, is_newer=was_made_later or has_a_time_already)
    return paired


def _fits_its_files(sheet_time: SheetTime, version: Submission) -> bool:
    """Tell whether the sheet's time is within two minutes of when the version's newest file was saved."""
    if not sheet_time.status.time or not version.origin.changed:
        return False
    handed_in = sheet_time.status.time.replace(tzinfo=None)
    return abs(handed_in - version.origin.changed) <= SAME_UPLOAD


def _was_made_after_arrival(sheet_time: SheetTime, version: Submission, zone: ZoneInfo) -> bool:
    """Tell whether the student made this upload after we took in the version, and before we took in the sheet.

    A time later than the sheet itself cannot be right, as when `zone` is wrong, so it gives False. The answer is also
    False if the upload has no time, or if an older olsgrade took in the version without noting when.
    """
    if not sheet_time.status.time or version.arrived <= UNKNOWN_TIME:
        return False
    handed_in = sheet_time.status.time.replace(tzinfo=zone)
    return version.arrived < handed_in <= sheet_time.first_shown

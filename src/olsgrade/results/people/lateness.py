"""When the version that counts was handed in, and how many days late that is. None of it needs a regrade.

`docs/people.md` has the rules, under "Lateness". The examples here are for work that is due on Friday at 23:59. The
penalty for those days is taken off in `marks/final_mark.py`.

A *version* is one of a student's submissions, and its `origin` is what the LMS's download says of it. The LMS's *grade
sheet* may list the student's last *upload*, with its time and status. `Student.sheet_times` has those by version.

A deadline can move in two ways. `Student.extension` is a number of days that the instructor gave in olsgrade, and
`Student.due` is a due date of the student's own in the LMS. If a student has both, the later deadline counts.
"""

import datetime
import math
from collections.abc import Iterator
from dataclasses import dataclass
from zoneinfo import ZoneInfo

from olsgrade.common.flags import Flag
from olsgrade.results.decisions.on_class import DaysLate, Deadline
from olsgrade.results.people import sheet_times
from olsgrade.results.people.sheet_times import SheetTime
from olsgrade.results.people.student import Student
from olsgrade.results.people.submissions import Submission

DAY = datetime.timedelta(days=1)
MINUTE = datetime.timedelta(minutes=1)
# A deadline includes the whole minute that it names. `Deadline.due` has this added already, and `Student.due` has not.
REST_OF_MINUTE = datetime.timedelta(seconds=59, microseconds=999_999)


@dataclass(frozen=True)
class Timing:
    """All that is known of when one version was handed in."""

    version: Submission
    submitted: datetime.datetime | None = None  # the time from the download or the grade sheet
    entered_days: float | None = None  # the days after the class's deadline, if the instructor entered them
    is_marked_late: bool | None = None  # whether the LMS calls it late. None if the LMS does not say
    unread_time: str = ""  # the LMS's text for the time, if we could not read it

    @property
    def is_known(self) -> bool:
        """Whether we have a time, days that were entered, or the LMS's word on whether it was late."""
        return self.submitted is not None or self.entered_days is not None or self.is_marked_late is not None

    @property
    def says_nothing(self) -> bool:
        """Whether nothing is known, and there is not even a time that we could not read."""
        return not self.is_known and not self.unread_time


def timing_of(student: Student) -> Timing:
    """Return when the student's version that counts was handed in.

    Nothing may be known of that version, as for a file that came by e-mail. The result is then the timing of the
    nearest earlier version that has one, so a correction of work that was 1 day late is 1 day late too.
    `Timing.version` says which version was used. If no version has a timing, the result is an empty one.
    """
    for version in reversed(student.versions_up_to_counting):  # from the version that counts back to the first
        timing = _own_timing(student, version)
        if not timing.says_nothing:
            return timing
    return Timing(student.counting_version)


def days_late_of(student: Student, deadline: Deadline) -> int | None:
    """Return the days late that the student is penalised for. None if there is no time or no due date to go by.

    Days that the instructor entered take the place of the LMS's time. The extension and the grace are still taken off
    them, so 3 days entered with an extension of 2 days give 1.
    """
    timing = timing_of(student)
    if timing.entered_days is None:
        return _days_late_at(timing.submitted, student, deadline)
    extension = max(student.extension, _extension_in_the_lms(student, deadline))
    days_allowed = extension + deadline.grace * MINUTE / DAY  # the grace is in minutes
    return max(0, math.ceil(timing.entered_days - days_allowed))


def days_late(submitted: datetime.datetime | None, deadline: Deadline, extension: float) -> int | None:
    """Return how many days late a time is, with an extension of so many days. None without a time or a due date.

    Friday at 23:59:40 gives 0, Saturday at 00:05 gives 1, and Sunday at 00:05 gives 2. With an extension of 2 days,
    Sunday at 00:05 gives 0.
    """
    if submitted is None or deadline.due is None:
        return None
    extended_due = _clock_time(deadline.due, deadline) + extension * DAY
    return _days_begun(submitted, extended_due, deadline)


def flags(student: Student, deadline: Deadline) -> Iterator[Flag]:
    """Yield the doubts about when the version that counts was handed in. The instructor may dismiss each of them.

    Doubts about the upload that the grade sheet lists are always raised. Three more apply if lateness costs points:

    1. The LMS's time could not be read, or seems to be in another zone. Entering the days late ends this doubt.
    2. The version came from an LMS without a time, so an earlier version's time is used. The true time may be later.
    3. The version came from an LMS and has no timing at all, and the grade sheet lists no work or is unclear.
    """
    yield from _flags_about_the_upload(student, deadline)
    if not deadline.daily_cost:
        return
    timing = timing_of(student)
    if timing.entered_days is None:  # rule 1
        yield from _flags_about_reading_the_time(timing, ZoneInfo(deadline.zone))
    if student.counting_version.origin.lms:
        # `handed_in` is False if the student's row says "no submission", and None if the sheet has no such column.
        # `obstacle` is set if the row is unclear, as for a reopened attempt.
        sheet_lists_no_work = any(row.handed_in is False or row.obstacle for row in student.roster_rows)
        if timing.version is not student.counting_version:  # rule 2
            yield Flag.with_key("doubt.maybe-later")
        elif timing.says_nothing and sheet_lists_no_work:  # rule 3
            yield Flag.with_key("doubt.not-listed")


def _own_timing(student: Student, version: Submission) -> Timing:
    """Return the timing of this very version. It is taken from a grade sheet if possible, else from the download."""
    entered_days = None
    for decision in student.decisions:
        if isinstance(decision, DaysLate) and decision.submission == version.id:
            entered_days = decision.days  # the last entry counts
    if sheet_time := student.sheet_times.get(version.id):
        upload = sheet_time.status
        is_marked_late = upload.is_late or None  # a sheet that does not say "late" says nothing either way
        return Timing(version, upload.time, entered_days, is_marked_late, upload.unread_time)
    origin = version.origin
    return Timing(version, origin.submitted, entered_days, origin.late, origin.unread_time)


def _days_late_at(time: datetime.datetime | None, student: Student, deadline: Deadline) -> int | None:
    """Return how many days late the student would be for handing in at this time. None without a time or a due date.

    The days are counted from the class's deadline plus their extension, and also from any due date of their own in the
    LMS. The smaller number counts.
    """
    days_by_extension = days_late(time, deadline, student.extension)
    if days_by_extension and student.due and time:  # their own due date can only help if they are late without it
        days_by_the_lms = _days_begun(time, student.due + REST_OF_MINUTE, deadline)
        return min(days_by_extension, days_by_the_lms)
    return days_by_extension


def _days_begun(submitted: datetime.datetime, due: datetime.datetime, deadline: Deadline) -> int:
    """Return the number of days that have begun since `due`, after taking off the deadline's minutes of grace.

    Work that is 24 hours and 6 minutes late gives 2, or 1 with 15 minutes of grace. `due` is a clock time without a
    zone. Days are counted on the clock, so that a change to or from summer time costs nobody a day.
    """
    lateness = _clock_time(submitted, deadline) - due - deadline.grace * MINUTE
    return max(0, math.ceil(lateness / DAY))


def _extension_in_the_lms(student: Student, deadline: Deadline) -> float:
    """Return the days from the class's deadline to the student's own due date in the LMS. 0 if either is missing."""
    if student.due is None or deadline.due is None:
        return 0
    extension = student.due + REST_OF_MINUTE - _clock_time(deadline.due, deadline)
    return round(extension / DAY, 2)


def _clock_time(time: datetime.datetime, deadline: Deadline) -> datetime.datetime:
    """Return what a clock in the deadline's zone shows at this time. A time without a zone is a clock time already."""
    if not time.tzinfo:
        return time
    return time.astimezone(ZoneInfo(deadline.zone)).replace(tzinfo=None)


def _flags_about_the_upload(student: Student, deadline: Deadline) -> Iterator[Flag]:
    """Yield a flag if the grade sheet lists a draft, a status that we do not know, or a later upload than we graded.

    Only one upload is looked at: the last that the sheets list for the versions up to the one that counts. Nothing is
    yielded if the version that counts is unknown to the LMS, as when it came by e-mail.
    """
    current = student.counting_version
    # What the sheets say of the versions up to the one that counts, oldest first.
    uploads = [
        student.sheet_times[version.id]
        for version in student.versions_up_to_counting
        if version.id in student.sheet_times
    ]
    is_in_the_lms = current.origin.lms or current.id in student.sheet_times  # it is in a download, or in a sheet
    if not uploads or not is_in_the_lms:
        return
    last = uploads[-1]
    if last.status.is_draft:
        yield Flag.with_key("doubt.draft")
    if last.status.unknown_status:
        yield Flag.with_key("doubt.unknown-status", last.status.unknown_status)
    # `is_newer` says that the upload is a later one than any whose files we have.
    if last.is_newer or _may_be_late_for_other_files(last, student, deadline):
        yield Flag.with_key("doubt.newer-upload", f"{last.status.time:%Y-%m-%d %H:%M}")


def _may_be_late_for_other_files(sheet_time: SheetTime, student: Student, deadline: Deadline) -> bool:
    """Tell whether the sheet's time may be that of a late upload whose files we lack.

    Say that the files that we graded were saved on Friday, and the sheet says Sunday. The student may then have handed
    in other files on Sunday. All three of these must hold:

    - The sheet's time is after the files were saved.
    - That time matters: the sheet calls it late, or it gives another number of days late than the files' time.
    - The instructor has not entered the days late.
    """
    if not sheet_times.is_after_its_files(sheet_time, student.counting_version):
        return False
    files_saved_at = student.counting_version.origin.changed
    days_by_files = _days_late_at(files_saved_at, student, deadline)
    days_by_sheet = _days_late_at(sheet_time.status.time, student, deadline)
    time_matters = sheet_time.status.is_late or days_by_files != days_by_sheet
    return time_matters and timing_of(student).entered_days is None


def _flags_about_reading_the_time(timing: Timing, zone: ZoneInfo) -> Iterator[Flag]:
    """Yield a flag if the LMS's time could not be read, or if it seems to be in another zone than the deadline's.

    `zone` is the deadline's. Some downloads name the zone only by letters such as CST, which can stand for several
    zones. Those are accepted only if `zone` went by the same letters at the time of handing in.
    """
    # If the LMS calls the work late, `final_mark.py` already flags the missing time. One flag is enough.
    if timing.unread_time and not timing.is_marked_late:
        yield Flag.with_key("doubt.unread-time", timing.unread_time)
    letters = timing.version.origin.zone_letters  # empty unless the download gives the zone as letters alone
    if letters and timing.submitted:
        # When summer time ends, one hour comes twice, with other letters. `fold` says which of the two is meant.
        expected_letters = [zone.tzname(timing.submitted.replace(fold=fold)) for fold in (0, 1)]
        if letters.upper() not in expected_letters:
            yield Flag.with_key("doubt.other-zone", letters, zone=zone.key)

"""Reads who is who from the list that comes with Gradescope's "Export Submissions"."""

import contextlib

import msgspec

from olsgrade.common.errors import UserError
from olsgrade.grading.file_listing import ListedFile
from olsgrade.grading.notebook.cells import UnreadableError
from olsgrade.results.decisions.on_roster import PLAIN
from olsgrade.results.lms import times
from olsgrade.results.lms.downloads import Claims, Download, Origin

LMS = "Gradescope"
METADATA = "submission_metadata.yml"


class _Submitter(msgspec.Struct, rename=lambda field: f":{field}"):
    name: str = ""
    sid: str = ""
    email: str = ""


class _Submission(msgspec.Struct, rename=lambda field: f":{field}"):
    submitters: list[_Submitter] = []
    created_at: str = ""


class GradescopeDownload(Download):
    lms = LMS

    def claims(self, entries: list[ListedFile], assignment: str) -> Claims:
        """The list counts only where it lies above every notebook, so a student's own upload cannot hold one."""
        lists = (each for each in entries if each.name == METADATA)
        metadata = min(lists, key=lambda each: len(each.parts), default=None)
        if metadata is None:
            return
        home = metadata.parts[:-1]
        depth = len(home)
        if any(entry.is_work and entry.parts[:depth] != home for entry in entries):
            return
        listed = _read(metadata)
        for entry in entries:
            folder = entry.parts[depth] if len(entry.parts) > depth else ""
            if folder.startswith("submission_") and entry is not metadata:
                yield entry, _origin(folder, listed.get(folder, _Submission()))


def _read(metadata: ListedFile) -> dict[str, _Submission]:
    import yaml  # only this one layout needs it

    try:
        text_only = yaml.load(metadata.read(), yaml.CBaseLoader)
        return msgspec.convert(text_only, dict[str, _Submission])
    except (UnreadableError, yaml.YAMLError, msgspec.ValidationError) as error:
        raise UserError(f"{METADATA} cannot be read. Export the submissions from Gradescope again.") from error


def _origin(folder: str, submission: _Submission) -> Origin:
    first = submission.submitters[0] if submission.submitters else _Submitter()
    submitted, letters = None, ""
    with contextlib.suppress(ValueError, OverflowError):
        submitted, letters = times.stamped(submission.created_at)
    unread = "" if submitted else submission.created_at
    name = ", ".join(each.name for each in submission.submitters if each.name)
    partners = tuple(filter(None, (each.sid or each.email for each in submission.submitters[1:])))
    student = first.sid or first.email or folder
    return Origin(student, name, LMS, submitted, letters, unread, partners=partners, ids={PLAIN: student})

"""Reads who is who in Gradescope's "Export Submissions".

The export has a folder for each submission, such as `submission_123`. Beside those folders, a metadata file lists who
handed in each of them, and when.
"""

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


class _Metadata(msgspec.Struct, rename=lambda field: f":{field}"):
    """A part of the metadata file, whose keys all start with a colon."""


class _Submitter(_Metadata):
    name: str = ""
    sid: str = ""  # the student's number
    email: str = ""


class _Submission(_Metadata):
    submitters: list[_Submitter] = []  # several, for a team
    created_at: str = ""


class GradescopeDownload(Download):
    lms = LMS

    def claims(self, entries: list[ListedFile], assignment: str) -> Claims:
        """Yield each entry that lies in a submission's folder, with the origin that the metadata file gives it.

        The export's root is the folder with the outermost metadata file. A real export has all its work inside the
        root. So if a notebook or zip lies outside, we take the metadata file for a student's upload, and yield nothing.
        """
        candidates = (entry for entry in entries if entry.name == METADATA)
        metadata = min(candidates, key=lambda entry: len(entry.path_parts), default=None)
        if metadata is None:
            return
        root = metadata.path_parts[:-1]  # the folder of the metadata file, as in ("export",)
        depth = len(root)
        has_work_outside_root = any(entry.is_notebook_or_zip and entry.path_parts[:depth] != root for entry in entries)
        if has_work_outside_root:
            return
        submissions = _read_submissions(metadata)
        for entry in entries:
            # This is the name just below `root`, or "" for an entry that does not lie so deep.
            folder = entry.path_parts[depth] if len(entry.path_parts) > depth else ""
            if folder.startswith("submission_") and entry is not metadata:  # submission_metadata.yml is no submission
                yield entry, _origin(folder, submissions.get(folder, _Submission()))


def _read_submissions(metadata: ListedFile) -> dict[str, _Submission]:
    """Return the submissions that the metadata file lists, by the names of their folders."""
    import yaml  # only Gradescope's download needs it

    try:
        all_as_text = yaml.load(metadata.read(), yaml.CBaseLoader)
        return msgspec.convert(all_as_text, dict[str, _Submission])
    except (UnreadableError, yaml.YAMLError, msgspec.ValidationError) as error:
        raise UserError(f"{METADATA} cannot be read. Export the submissions from Gradescope again.") from error


def _origin(folder: str, submission: _Submission) -> Origin:
    """Return who handed in the submission in this folder, and when.

    The work goes under the id of its first submitter, or under the folder's name if there is no such id. The other
    submitters are the partners.
    """
    submitter_ids = [submitter.sid or submitter.email for submitter in submission.submitters]
    first_id, *partner_ids = submitter_ids or [""]  # there are none for a folder that the metadata file does not list
    student = first_id or folder
    submitted = None
    zone_letters = ""  # such as "CST", if the time has only letters that could mean several zones
    with contextlib.suppress(ValueError, OverflowError):  # the time cannot be read
        submitted, zone_letters = times.stamped(submission.created_at)
    return Origin(
        student,
        name=", ".join(submitter.name for submitter in submission.submitters if submitter.name),
        lms=LMS,
        submitted=submitted,
        zone_letters=zone_letters,
        unread_time="" if submitted else submission.created_at,
        partners=tuple(filter(None, partner_ids)),
        ids={PLAIN: student},  # a PLAIN id matches one of any kind, such as a student number or an e-mail address
    )

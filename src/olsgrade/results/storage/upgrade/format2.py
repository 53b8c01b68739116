"""Upgrades a results folder of format 2 to format 3. Above all, format 2 stored sentences where format 3 has keys.

Four kinds of file are converted: the register, which lists the submissions; a record for each submission, with what the
grader found; the test cases; and the log of what people decided. A flag is a doubt that a person must look at. The
functions work on the JSON, so they use the stored names of fields, such as "doubts" for flags.

A *key* is a fixed name for a message, such as "doubt.draft". The module `sentences` finds the key of an old sentence.

Each old file is copied to `format-2/` before it is replaced, and the register goes last. So an upgrade that was
interrupted goes on when the folder is next opened. Feedback keeps its words until the work is graded again.
"""

import contextlib
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from olsgrade.common import files
from olsgrade.common.errors import DamagedError
from olsgrade.common.files import Stored
from olsgrade.common.flags import Flag
from olsgrade.grading.case import CaseSet
from olsgrade.results.decisions import log
from olsgrade.results.decisions.log import Log
from olsgrade.results.decisions.on_marks import SPREADSHEET
from olsgrade.results.decisions.on_roster import FOLDER, PARTICIPANT, PLAIN, USER, USERNAME
from olsgrade.results.lms import brightspace, registry
from olsgrade.results.lms.downloads import Origin
from olsgrade.results.marks.records import Record
from olsgrade.results.people.submissions import Register
from olsgrade.results.storage.folder import CASES, DECISIONS, MODELS, REGISTER
from olsgrade.results.storage.upgrade import sentences

BACKUP = "format-2"
NEXT_FORMAT = 3
RECORDS = "records/[!.]*.json"
KIND_OF_ID_BY_LMS = {"Canvas": USER, "Moodle": PARTICIPANT, "Blackboard": USERNAME, "Brightspace": FOLDER}
NOT_FROM_A_FILE = ("the marking page", "nbgrader", "resolve", "upgrade from format 1")  # as a decision's "via"
Json = dict[str, Any]
Catalogues = dict[str, str]  # the source code of each exercise's known mistakes, by exercise
T = TypeVar("T")


def is_old(path: Path) -> bool:
    """Tell whether a stored file has a format before 3."""
    return files.load(path, Stored).format < NEXT_FORMAT


def upgrade(folder: Path) -> None:
    """Upgrade the folder in place, unless that is done already.

    The register and the log are read before anything is written, so a damaged one stops the upgrade at its start. An
    interrupted upgrade may have converted any file but the register, so each is converted only if it is still old.
    """
    if not is_old(folder / REGISTER):
        return
    new_register = read_register(folder / REGISTER)
    new_log = read_log(folder / DECISIONS, new_register) if is_old(folder / DECISIONS) else None
    catalogues = _catalogues(folder)  # needed to find the keys of mistakes
    for path in sorted(folder.glob(RECORDS)):
        with contextlib.suppress(DamagedError):  # a damaged record is skipped, and the next grading replaces it
            if is_old(path):
                with _reading(path) as old:
                    new_record = convert_record(old, catalogues)
                files.save(_backed_up(folder, path), new_record)
    with contextlib.suppress(DamagedError):  # damaged cases are skipped, and the next grading reports them
        if is_old(folder / CASES):
            files.save(_backed_up(folder, folder / CASES), read_cases(folder / CASES))
    if new_log:
        log.save(_backed_up(folder, folder / DECISIONS), new_log)
    files.save_readably(_backed_up(folder, folder / REGISTER), new_register)


def read_register(path: Path) -> Register:
    """Read a register of format 2 as one of format 3.

    A submission's flags were sentences, and get keys. Each of its files gains an "own_name": the name that the student
    gave it, before an LMS renamed it.
    """
    with _reading(path) as old:
        for submission in old.get("submissions", ()):
            submission["origin"] = convert_origin(submission["origin"])
            submission["doubts"] = [sentences.flag(flag["cause"]) for flag in submission.get("doubts", ())]
            for file in submission["files"]:
                file["own_name"] = registry.own_name(file["name"])
        return _decoded_as(Register, old)


def convert_origin(old: Json) -> Origin:
    """Convert the note of who handed a submission in.

    Format 2 had only the student's id. Format 3 adds "ids", which has that id under its kind, such as
    `{"username": "lee"}` for Blackboard. `PLAIN` is the kind of an id of which nothing more is known.

    "late" was True or False for every LMS. It becomes None for all but Canvas, since only Canvas marks late files.
    """
    lms = old.get("lms", "")
    student = old["student"]
    name = old.get("name", "")
    new = old | {"late": None}
    if lms:
        new["ids"] = {KIND_OF_ID_BY_LMS.get(lms, PLAIN): student}
    if lms == "Canvas":
        new["late"] = old.get("late", False)
        # "feedback" names our feedback file. Canvas renames it after the student's notebook, so it must be a notebook.
        new["feedback"] = old.get("feedback", "").replace(".html", ".ipynb")
        if not name:  # grading was anonymous, so the id is a code for this assignment alone
            new["ids"] = {PARTICIPANT: student}
    if lms == "Brightspace":  # a name such as "Aa One (N001)" is split into the name and an id
        new["name"], new["ids"] = brightspace.name_and_ids(student, name)
    return _decoded_as(Origin, new)


def convert_record(old: Json, catalogues: Catalogues) -> Record:
    """Convert what the grader found in one submission.

    The two lists "exercises" and "written" become one list of results, and the flags get keys. If no notebook was
    graded, the old sentences said why, and they become the problems of a single flag.
    """
    findings = old["findings"]
    results = [_convert_exercise(result, catalogues.get(result["name"], "")) for result in findings["exercises"]]
    results += map(_convert_written, findings["written"])
    causes = [flag["cause"] for flag in findings.get("doubts", ())]
    if causes and not old["file"]:  # "file" is the name of the notebook that was graded
        flags = [Flag.with_key("doubt.no-notebook", problems=causes)]
    else:
        flags = [sentences.flag(cause) for cause in causes]
    new_findings = {"results": results, "notes": findings.get("notes", []), "doubts": flags, "file": old["file"]}
    return _decoded_as(Record, old | {"findings": new_findings})


def read_cases(path: Path) -> CaseSet:
    """Read the test cases of format 1 or 2. The traits that describe a case were sentences, and get keys."""
    with _reading(path) as old:
        for suite in old["exercises"].values():
            for case in suite["cases"]:
                case["traits"] = [sentences.trait(sentence) for sentence in case.get("traits", ())]
        return _decoded_as(CaseSet, old)


def read_log(path: Path, register: Register) -> Log:
    """Read a log of format 2 as one of format 3. `register` is that of the same folder.

    Each decision gains an id. Some decisions had a "token" in format 2, which becomes their id. The others get a digest
    of their position and content. Neither is random, so two copies of one log agree on the decisions that they share.
    """
    catalogues = _catalogues(path.parent)
    with _reading(path) as old:
        decisions = old["decisions"]
        for place, decision in enumerate(decisions):
            # The id is made before the conversion and set after it, since the conversion still reads the old "id".
            new_id = decision.get("token") or files.digest(place, decision)[:16]
            _convert_decision(decision, catalogues)
            decision["id"] = new_id
        _add_overrules(decisions, register)
        # This must come second. `_add_overrules` takes any decision with a "marker" for an assistant's.
        for decision in decisions:
            _name_spreadsheet_as_marker(decision)
        return _decoded_as(Log, {"folder": register.id, "decisions": decisions})


def _convert_decision(decision: Json, catalogues: Catalogues) -> None:
    """Change, in place, the fields that differ in format 3 for this type of decision."""
    match decision["type"]:
        case "item":  # a rubric item's id was under "id", which is now the decision's own
            decision["item"] = decision["id"]
        case "share":  # sets the partial credit for a mistake. Format 2 named the mistake by sentences, not by a key
            decision["mistake"] = sentences.mistake(decision["mistake"], catalogues.get(decision["question"], ""))
        case "settlement":  # the instructor let a student's marks stand in spite of some flags
            # "causes" had all the student's flags, as sentences. "matters" has only those that were really settled.
            settled = filter(sentences.can_be_settled, decision["causes"])
            decision["matters"] = [sentences.flag(sentence).identity for sentence in settled]
        case "roster":  # a list of the class. Each member's ids are now in one dict, by kind
            for member in decision["members"]:
                member["ids"] = _member_ids(member, decision["lms"])
            decision["is_trusted"] = True  # it was accepted at the time, so it is not checked against the work again


def _add_overrules(decisions: list[Json], register: Register) -> None:
    """Give each mark, comment and rubric item the ids of the earlier ones that it overrules.

    Format 2 left that to the order of the log. Two decisions compete if they have the same type and question, and are
    about the same student or the same rubric item.
    """
    owners = {submission.id: submission.student for submission in register.submissions}
    for decision in decisions:
        if decision["type"] == "move":  # the instructor said that these submissions are another student's
            owners |= dict.fromkeys(decision["submissions"], decision["student"])
    competing_groups: dict[object, list[Json]] = defaultdict(list)  # the decisions so far
    for decision in decisions:
        if decision["type"] in ("mark", "comment", "item"):
            is_rubric_item = decision["type"] == "item"
            item_or_student = decision["item"] if is_rubric_item else owners.get(decision["submission"])
            competing = competing_groups[decision["type"], decision["question"], item_or_student]
            decision["overrules"] = [earlier["id"] for earlier in competing if _overrules(decision, earlier)]
            competing.append(decision)


def _overrules(later: Json, earlier: Json) -> bool:
    """Tell whether, in format 2, a decision took the place of an earlier one on the same matter.

    It usually did. The exception is for assistants, who marked without seeing anyone else's marks. Only an assistant's
    decision had a "marker". Where someone else had marked first, the assistant's decision was stored as "aside", which
    means a second opinion. Two people's decisions stood side by side if the later one was an assistant's and either of
    the two was a second opinion.
    """
    is_by_another_assistant = later.get("marker") and later["marker"] != earlier.get("marker")
    has_a_second_opinion = later.get("aside") or earlier.get("aside")
    stood_side_by_side = is_by_another_assistant and has_a_second_opinion
    return not stood_side_by_side


def _name_spreadsheet_as_marker(decision: Json) -> None:
    """Set "marker" to `SPREADSHEET` on a mark or a comment that came from a CSV file.

    Format 2 did not label those, so they are found by ruling out the rest. An assistant's decision has a "marker"
    already. Any other has a "via" that says where it came from: a text in `NOT_FROM_A_FILE`, or a CSV file's name.
    """
    is_from_a_csv_file = not decision.get("marker") and decision.get("via") not in NOT_FROM_A_FILE
    if decision["type"] in ("mark", "comment") and is_from_a_csv_file:
        decision["marker"] = SPREADSHEET


def _member_ids(member: Json, lms: str) -> dict[str, str]:
    """Return the ids of a student on the roster by kind, such as `{"participant": "17", "email": "lee@example.org"}`.

    Format 2 had a main "id" without a kind, and a dict "lasting" of the other ids by kind. The main id gets its kind
    from `KIND_OF_ID_BY_LMS`.

    Brightspace's kind there is `FOLDER`, the number of a folder in a download, which no roster has. So a Brightspace
    student keeps only the lasting ids. If they have none, their main id is kept as `PLAIN`, an id of unknown kind.
    """
    main_id = {} if lms == "Brightspace" else {KIND_OF_ID_BY_LMS.get(lms, PLAIN): member["id"]}
    ids: dict[str, str] = main_id | member.get("lasting", {})
    return ids or {PLAIN: member["id"]}


def _convert_exercise(old: Json, catalogue: str) -> Json:
    """Convert an exercise's result. Its "code" becomes "text", and its mistake and its flag get keys.

    `catalogue` is the source code of the exercise's known mistakes.
    """
    mistake_text = old.get("mistake")  # the student still reads this text, so it is kept under "parts"
    mistake = {"key": sentences.mistake(mistake_text, catalogue), "parts": [mistake_text]} if mistake_text else None
    old_flag = old.get("doubt")
    # The old flag's "cause" is a sentence. `sentences.flag` expects the exercise's name in front of that sentence.
    flag = sentences.flag(f"{old['name']}: {old_flag['cause']}") if old_flag else None
    return old | {
        "kind": "exercise",
        "text": old.get("code", ""),
        "mistake": mistake,
        "doubt": flag,
    }


def _convert_written(old: Json) -> Json:
    """Convert a written question's result. It had only an "answer", and gains the status and score that follow."""
    answer = old["answer"]
    new = old | {"kind": "written", "text": answer or "", "score": None}
    if answer is None:  # the answer was not read
        return new | {"status": "not graded"}
    if answer == "":
        return new | {"status": "not attempted", "score": 0}
    return new | {"status": "awaits marking"}


def _catalogues(folder: Path) -> Catalogues:
    """Return the source code of each exercise's known mistakes by exercise. Empty if `MODELS` is unreadable."""
    try:
        with _reading(folder / MODELS) as models:
            return {name: model["catalogue"] for name, model in models["answers"].items()}
    except DamagedError:
        return {}


def _backed_up(folder: Path, path: Path) -> Path:
    """Copy one of the folder's files to the backup, and return its own path, at which it may now be replaced."""
    files.write(folder / BACKUP / path.relative_to(folder), path.read_bytes())
    return path


def _decoded_as(kind: type[T], converted: Json) -> T:
    """Return an object of the class `kind`, in format 3, from converted JSON.

    `converted` mixes plain JSON with finished objects, such as flags. Encoding it first makes all of it plain JSON.
    """
    return msgspec.json.decode(msgspec.json.encode(converted | {"format": NEXT_FORMAT}), type=kind)


@contextlib.contextmanager
def _reading(path: Path) -> Iterator[Json]:
    """Give a file's parsed JSON to the `with` block. Raise DamagedError if the file is not valid JSON.

    A missing key or a wrong type inside the block becomes a DamagedError too, since it shows JSON of the wrong shape.
    """
    try:
        yield msgspec.json.decode(files.read(path))
    except (msgspec.DecodeError, LookupError, TypeError) as error:
        raise DamagedError(f"{path} is damaged ({error!r}). Restore it from a backup.") from error

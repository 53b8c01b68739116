"""Upgrades a results folder of format 2, which stored sentences where format 3 has keys.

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
from olsgrade.results.decisions import log as logs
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
KINDS_OF_ID = {"Canvas": USER, "Moodle": PARTICIPANT, "Blackboard": USERNAME, "Brightspace": FOLDER}
NOT_FROM_A_FILE = ("the marking page", "nbgrader", "resolve", "upgrade from format 1")
Json = dict[str, Any]
T = TypeVar("T")


def has(path: Path) -> bool:
    return files.load(path, Stored).format < NEXT_FORMAT


def upgrade(path: Path) -> None:
    if not has(path / REGISTER):
        return
    new_register = register(path / REGISTER)
    new_log = log(path / DECISIONS, new_register) if has(path / DECISIONS) else None
    catalogues = _catalogues(path)
    for each in sorted(path.glob("records/[!.]*.json")):
        with contextlib.suppress(DamagedError):  # grading makes it again
            if has(each):
                with _reading(each) as old:
                    new = record(old, catalogues)
                files.save(_backed_up(path, each), new)
    with contextlib.suppress(DamagedError):  # grading says so
        if has(path / CASES):
            files.save(_backed_up(path, path / CASES), cases(path / CASES))
    if new_log:
        logs.save(_backed_up(path, path / DECISIONS), new_log)
    files.save_readably(_backed_up(path, path / REGISTER), new_register)


def register(path: Path) -> Register:
    with _reading(path) as old:
        for each in old.get("submissions", ()):
            each["origin"] = origin(each["origin"])
            each["doubts"] = [sentences.flag(flag["cause"]) for flag in each.get("doubts", ())]
            each["files"] = [file | {"own_name": registry.own_name(file["name"])} for file in each["files"]]
        return _as(Register, old)


def origin(old: Json) -> Origin:
    lms, student, name = old.get("lms", ""), old["student"], old.get("name", "")
    new = old | ({"ids": {KINDS_OF_ID.get(lms, PLAIN): student}} if lms else {})
    if lms == "Canvas":  # it was once sent a page, which it does not take
        new |= {"late": old.get("late", False), "feedback": old.get("feedback", "").replace(".html", ".ipynb")}
        new |= {} if name else {"ids": {PARTICIPANT: student}}
    else:
        new |= {"late": None}
    if lms == "Brightspace":
        new["name"], new["ids"] = brightspace.person(student, name)
    return _as(Origin, new)


def record(old: Json, catalogues: dict[str, str]) -> Record:
    found = old["findings"]
    results = [_exercise(each, catalogues.get(each["name"], "")) for each in found["exercises"]]
    results += map(_written, found["written"])
    causes = [flag["cause"] for flag in found.get("doubts", ())]
    flags = list(map(sentences.flag, causes))
    if not old["file"]:
        flags = [Flag.with_key("doubt.no-notebook", problems=causes)] if causes else []
    findings = {"results": results, "notes": found.get("notes", []), "doubts": flags, "file": old["file"]}
    return _as(Record, old | {"findings": findings})


def cases(path: Path) -> CaseSet:
    with _reading(path) as old:
        for case in (case for suite in old["exercises"].values() for case in suite["cases"]):
            case["traits"] = list(map(sentences.trait, case.get("traits", ())))
        return _as(CaseSet, old)


def log(path: Path, folder: Register) -> Log:
    """Two copies of one log give the same ids to the decisions that they share."""
    catalogues = _catalogues(path.parent)
    with _reading(path) as old:
        decisions = old["decisions"]
        for place, each in enumerate(decisions):
            identity = each.get("token") or files.digest(place, each)[:16]
            each |= _changes_to(each, catalogues) | {"id": identity}
        _add_overruled(decisions, {each.id: each.student for each in folder.submissions})
        return _as(Log, {"folder": folder.id, "decisions": decisions})


def _changes_to(old: Json, catalogues: dict[str, str]) -> Json:
    match old["type"]:
        case "item":
            return {"item": old["id"]}
        case "share":
            return {"mistake": sentences.mistake(old["mistake"], catalogues.get(old["question"], ""))}
        case "settlement":
            return {
                "matters": [sentences.flag(each).identity for each in filter(sentences.can_be_settled, old["causes"])]
            }
        case "roster":
            return {"members": [_member(each, old["lms"]) for each in old["members"]], "is_trusted": True}
    return {}


def _add_overruled(decisions: list[Json], owners: dict[str, str]) -> None:
    """A word overruled all before it, unless it came from a packet. That left what other markers had put `aside`."""
    for move in (each for each in decisions if each["type"] == "move"):
        owners |= dict.fromkeys(move["submissions"], move["student"])
    said: dict[object, list[Json]] = defaultdict(list)
    for each in (each for each in decisions if each["type"] in ("mark", "comment", "item")):
        earlier = said[each["type"], each["question"], each.get("item") or owners.get(each["submission"])]
        each["overrules"] = [old["id"] for old in earlier if _overruled(old, each)]
        earlier.append(each)
    for each in (each for group in said.values() for each in group):
        if "answer" in each and not each.get("marker") and each.get("via") not in NOT_FROM_A_FILE:
            each["marker"] = SPREADSHEET


def _overruled(old: Json, new: Json) -> bool:
    if not new.get("marker") or old.get("marker") == new["marker"]:
        return True
    return not (new.get("aside") or old.get("aside"))


def _member(old: Json, lms: str) -> Json:
    own = {KINDS_OF_ID.get(lms, PLAIN): old["id"]} if lms != "Brightspace" else {}
    return old | {"ids": own | old.get("lasting", {}) or {PLAIN: old["id"]}}


def _exercise(old: Json, catalogue: str) -> Json:
    name, mistake, flag = old["name"], old.get("mistake"), old.get("doubt")
    return old | {
        "kind": "exercise",
        "text": old.get("code", ""),
        "mistake": {"key": sentences.mistake(mistake, catalogue), "parts": [mistake]} if mistake else None,
        "doubt": sentences.flag(f"{name}: {flag['cause']}") if flag else None,
    }


def _written(old: Json) -> Json:
    text = old["answer"]
    status = "not graded" if text is None else "awaits marking" if text else "not attempted"
    return old | {"kind": "written", "status": status, "score": 0 if text == "" else None, "text": text or ""}


def _catalogues(folder: Path) -> dict[str, str]:
    """The source of each exercise's mistakes, as the folder kept it."""
    try:
        with _reading(folder / MODELS) as kept:
            return {name: model["catalogue"] for name, model in kept["answers"].items()}
    except DamagedError:
        return {}


def _backed_up(folder: Path, path: Path) -> Path:
    files.write(folder / BACKUP / path.relative_to(folder), path.read_bytes())
    return path


def _as(kind: type[T], new: Json) -> T:
    return msgspec.json.decode(msgspec.json.encode(new | {"format": NEXT_FORMAT}), type=kind)


@contextlib.contextmanager
def _reading(path: Path) -> Iterator[Json]:
    try:
        yield msgspec.json.decode(files.read(path))
    except (msgspec.DecodeError, LookupError, TypeError) as error:
        raise DamagedError(f"{path} is damaged ({error!r}). Restore it from a backup.") from error

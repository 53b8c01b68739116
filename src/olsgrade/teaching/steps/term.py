"""Writes the term's table."""

import math
from pathlib import Path

from olsgrade.common import files
from olsgrade.common.errors import UserError
from olsgrade.common.messages import Message, message
from olsgrade.results.lms import numerals
from olsgrade.results.marks.term_mark import TermWeights
from olsgrade.results.storage import opening
from olsgrade.teaching.reports.term_table import Term
from olsgrade.teaching.steps.session import ResultsSession


def term_weights(weights: list[str], drop_lowest: int, out_of: float) -> TermWeights:
    """Each weight is like `closed-form=2`."""
    if not 0 < out_of < math.inf:
        raise UserError("The scale of the mark (--out-of) must be a number above 0.")
    found: dict[str, float] = {}
    for name, _, text in (each.rpartition("=") for each in weights):
        weight = numerals.read(text.removesuffix("%"), ".")
        if not name or weight is None:
            raise UserError(f"The weight {text!r} of {name!r} cannot be read. Give a number (--weight closed-form=2).")
        if found.setdefault(name.strip(), weight.value) != weight.value:
            raise UserError(f"{name} is given two weights. Keep one.")
    return TermWeights(found, drop_lowest, out_of)


def read(sessions: list[ResultsSession]) -> Term:
    whole = Term()
    for session in {each.path: each for each in sessions}.values():
        with session.reading() as folder:
            whole.add(folder)
    return whole


def write(sessions: list[ResultsSession], out: Path, weighed: TermWeights) -> list[Message]:
    if out.is_dir() or (opening.holds_results(out.parent) and out.name in opening.OURS):
        raise UserError(f"{out} is a folder, or a part of the results. Choose another --out.")
    if out.is_file() and out.stat().st_size and not out.read_bytes().startswith(b"student,"):
        raise UserError(f"{out} exists, and is not a term's table. Choose another --out.")
    whole = read(sessions)
    weighed.check(list(whole.maxima))
    table, said = whole.table(weighed)
    files.write(out, table)
    return [*said, message("term.file", path=str(out))]

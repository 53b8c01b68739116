"""Tells a repair from a choice among candidates that the student wrote side by side, and left to us."""

import ast
from collections.abc import Callable
from dataclasses import dataclass

from olsgrade.grading.diagnosis.edits.places import Source, size
from olsgrade.sandbox import wire

LISTS = ast.List | ast.Tuple | ast.Dict
Outcomes = Callable[[str], list[wire.Reply]]  # of a source, on a few cases


@dataclass(frozen=True)
class _Pieces:
    """The results that a piece of code works out, with their sizes. One is unused if None does as well."""

    sizes: dict[str, int]
    unused: set[str]
    listed: set[str]  # side by side in a list, a tuple or a dict
    has_result: bool

    def weight(self, pieces: set[str]) -> int:
        return sum(self.sizes[each] for each in pieces)


def is_choice(original: str, edited: str, outcomes: Outcomes) -> bool:
    """The edit puts to use something that was unused, and leaves its rivals unused."""
    before = _pieces(original, outcomes)
    if not before.unused and not before.listed:
        return False
    after = _pieces(edited, outcomes)
    drops_a_list = len(before.listed - after.listed) > 1 and len(after.unused) > 1
    if drops_a_list or len(after.unused & after.listed) > 1:
        return True
    woken = before.unused & after.sizes.keys() - after.unused
    deleted = set() if after.sizes.keys() - before.sizes.keys() else before.sizes.keys() - after.sizes.keys()
    rivals = deleted | after.unused & before.sizes.keys()
    displaces = before.has_result and bool(rivals - before.unused)
    has_many = len(rivals) > 1 and 2 * before.weight(rivals) >= max(map(before.sizes.__getitem__, woken), default=0)
    return bool(woken) and (displaces or has_many)


def _pieces(source: str, outcomes: Outcomes) -> _Pieces:
    code = Source(source)
    pieces = [node for node in code.values if _is_piece(code, node)]
    replies = outcomes(code.source)
    used = {code.text(node) for node in pieces if _gist(outcomes(code.with_change(node, "None"))) != _gist(replies)}
    sizes = {code.text(node): size(node) for node in pieces}
    listed = {code.text(node) for node in pieces if isinstance(code.parent[node], LISTS)}
    return _Pieces(sizes, sizes.keys() - used, listed, any(each.value is not None for each in replies))


def _is_piece(code: Source, node: ast.expr) -> bool:
    holder = code.parent[node]
    computes = isinstance(node, ast.BinOp | ast.Call) and not code.text(node).startswith("len(")
    if isinstance(holder, LISTS):
        return computes or isinstance(node, ast.Name)
    return computes and isinstance(holder, ast.Assign | ast.Return | ast.Lambda | ast.IfExp)


def _gist(replies: list[wire.Reply]) -> list[object]:
    return [(each.value, each.items, each.raised and each.raised.types) for each in replies]

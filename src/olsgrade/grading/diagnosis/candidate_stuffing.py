"""Tells a real repair from a choice among candidate answers that the student wrote side by side.

A wrong answer earns partial credit if one small edit makes it right. Without this check, a student could write
`guesses = [X @ X, X.T @ X, X @ X.T]` and `return guesses[0]`, and leave it to our search to pick the right one.

A *piece* is an expression that could be such a candidate, and we identify it by its text. It is *unused* if the
function behaves the same with None in its place.
"""

import ast
from collections.abc import Callable
from dataclasses import dataclass

from olsgrade.grading.diagnosis.edits.places import EditableCode, node_count
from olsgrade.sandbox import wire

CONTAINERS = ast.List | ast.Tuple | ast.Dict
RunCode = Callable[[str], list[wire.Reply]]  # takes a version of the source, and returns what it gives on a few cases


@dataclass(frozen=True)
class _Pieces:
    """The pieces of one version of the code."""

    sizes: dict[str, int]  # of each piece, in nodes of the syntax tree
    used: set[str]
    unused: set[str]
    listed: set[str]  # those that are items of a list, a tuple or a dict
    has_result: bool  # the code returns something other than None on some case


def only_picks_a_candidate(original: str, edited: str, run: RunCode) -> bool:
    """Tell whether the edit from `original` to `edited` only chooses among candidates that were there already.

    That is so if the edit picks from a list of candidates, or puts an unused candidate in the place of its rivals.
    """
    before = _pieces_of(original, run)
    if not before.unused and not before.listed:
        return False  # there were no candidates to choose among, so the edited code need not be run
    after = _pieces_of(edited, run)
    return _picks_from_a_list(before, after) or _replaces_rivals(before, after)


def _picks_from_a_list(before: _Pieces, after: _Pieces) -> bool:
    """Tell whether the edit picks one item of a list of candidates, and so leaves at least two pieces unused."""
    # Either the list is still there. When `[a, b, c][0]` becomes `[a, b, c][1]`, the items `a` and `c` are unused.
    ignores_listed_pieces = len(after.unused & after.listed) > 1
    # Or the list is gone. When `return [a, b, c]` becomes `return b`, the formulas assigned to `a` and `c` are unused.
    drops_a_list = len(before.listed - after.listed) > 1
    leaves_pieces_unused = len(after.unused) > 1
    return ignores_listed_pieces or (drops_a_list and leaves_pieces_unused)


def _replaces_rivals(before: _Pieces, after: _Pieces) -> bool:
    """Tell whether the edit puts an unused piece to use, while other pieces that competed with it lose out.

    For example, after `a = X @ X` and `b = X.T @ X`, the edit turns `return a` into `return b`. Then `X.T @ X` is the
    winner, and `X @ X` is its rival. A *rival* is any piece of the old code that is unused after the edit.

    One rival is enough if the old code returned a result that depended on that rival. Otherwise there must be two or
    more rivals, together at least half as large as the winner. Smaller rivals are scraps of code, and not candidates.
    """
    newly_used = before.unused & after.used
    if not newly_used:
        return False
    old_pieces = set(before.sizes)
    new_pieces = set(after.sizes)
    rivals = old_pieces & after.unused
    # A piece that the edit removed is a rival too, unless a new piece appears, which may be the same piece rewritten.
    adds_no_piece = new_pieces <= old_pieces
    if adds_no_piece:
        rivals |= old_pieces - new_pieces
    rival_gave_the_result = before.has_result and rivals & before.used
    if rival_gave_the_result:
        return True
    size_of_rivals = sum(before.sizes[piece] for piece in rivals)
    size_of_winner = max(before.sizes[piece] for piece in newly_used)
    return len(rivals) > 1 and size_of_rivals >= size_of_winner / 2


def _pieces_of(source: str, run: RunCode) -> _Pieces:
    """Find the pieces of the code, and run it with None in place of each to see which are used.

    A piece that is written twice counts as used if it matters in either place.
    """
    code = EditableCode(source)
    replies = run(code.source)
    sizes = {}
    used = set()
    listed = set()
    for node in code.values:  # the expressions that the code computes with
        if not _is_piece(code, node):
            continue
        piece = code.text(node)
        sizes[piece] = node_count(node)
        replies_without_it = run(code.with_change(node, "None"))
        if _outcomes(replies_without_it) != _outcomes(replies):
            used.add(piece)
        if isinstance(code.parent[node], CONTAINERS):
            listed.add(piece)
    has_result = any(reply.value is not None for reply in replies)
    return _Pieces(sizes, used, unused=set(sizes) - used, listed=listed, has_result=has_result)


def _is_piece(code: EditableCode, node: ast.expr) -> bool:
    """Tell whether an expression could be a candidate answer.

    That is a formula or a call, other than `len`, that is assigned, returned or listed, or is directly in a lambda or
    an `if`-expression. A variable counts too if it is listed.
    """
    parent = code.parent[node]
    is_computed = isinstance(node, ast.BinOp | ast.Call) and not code.text(node).startswith("len(")
    if isinstance(parent, CONTAINERS):
        return is_computed or isinstance(node, ast.Name)
    return is_computed and isinstance(parent, ast.Assign | ast.Return | ast.Lambda | ast.IfExp)


def _outcomes(replies: list[wire.Reply]) -> list[object]:
    """Return what each call returned, with the type of any error. An error's text and line are left out."""
    # `items` has the contents of a returned tuple or dict, and `raised` is None if there was no error.
    return [(reply.value, reply.items, reply.raised and reply.raised.types) for reply in replies]

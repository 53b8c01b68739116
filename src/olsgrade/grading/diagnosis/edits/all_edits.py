"""All the kinds of small edit that are tried on a wrong answer, in the order in which they are tried.

The first edit that makes the answer right sets its share of the points, so this order affects marks. It is the table in
docs/grading.md, under "The search for a small edit". The edits know about array code, but about no particular subject.
The comments in the lists below quote that table's rows, each with the share of the points that the answer keeps.

`olsgrade validate` also makes edits to right code. Each result is a mutant, which the hidden tests should catch.
"""

from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass

from olsgrade.grading.diagnosis.edits import flow, formulas, habits, lists, loose_ends, names, removals, wrappings
from olsgrade.grading.diagnosis.edits.places import Change, EditableCode


@dataclass(frozen=True)
class EditKind:
    """A family of edits, such as "use another operator", and what it means if one of them makes an answer right.

    `partial_credit.py` gives 75% for a kind with `is_form` or `is_slip`, 67% for any other with a `mistake_key`, and
    50% for the rest.
    """

    changes: Callable[[EditableCode], Iterator[Change]]  # yields each edit of this kind that fits the code
    hint_key: str = ""  # of the message that nudges the student, without giving the edit away
    mistake_key: str = ""  # of the message that names the mistake, if an edit of this kind shows what that is
    is_form: bool = False  # the edit only changes how the result is handed back, and leaves the method as it is
    is_slip: bool = False  # the edit only mends a name or a pair of brackets
    min_operations: int = 1  # in code with fewer operations than this, the edit could supply the method itself


@dataclass(frozen=True)
class Edit:
    """One edit to a piece of code. `start`, `end` and `line` give its place in the code as the student wrote it."""

    source: str  # all of the code, edited, and without its comments
    start: int  # in characters
    end: int
    line: int  # counted from 1
    kind: EditKind
    rank: int  # the position of its kind in `KINDS`


# Slips of the pen and forgotten lines. Here the code itself shows what its writer meant, so these are tried even where
# the results are those of a known mistake.
SLIPS_AND_LOOSE_ENDS = [
    # "Mends a name": 75%.
    EditKind(names.add_self, "ask.self", "habit.self", is_slip=True),
    EditKind(names.replace_unknown_name, "ask.unknown-name", "habit.name", is_slip=True),
    EditKind(names.correct_spelling, "ask.spelling", "habit.name", is_slip=True, min_operations=2),
    EditKind(names.rename_shadowing_variable, "ask.hidden-function", "habit.name", is_slip=True),
    EditKind(names.correct_call_brackets, "ask.call", "habit.call", is_slip=True),
    EditKind(names.unpack_more_results, "ask.unpacking", "habit.unpacking", is_slip=True),
    # "Ties up a loose end": 67%.
    EditKind(habits.assign_instead_of_compare, "ask.comparison", "habit.comparison"),
    EditKind(loose_ends.initialise_variable, "ask.no-start", "habit.no-start"),
    EditKind(loose_ends.use_dropped_value, "ask.dropped", "habit.dropped"),
    EditKind(loose_ends.use_unread_variable, "ask.unread", "habit.dropped"),
]
MOVE_STATEMENT = EditKind(flow.move_statement, "ask.place", "habit.place")
# These are tried first, on every line, even if an exception points at one line.
LIKELY_KINDS = [
    # "Returns the result": 75%.
    EditKind(habits.remove_placeholder, "ask.placeholder", "habit.placeholder", is_form=True, min_operations=0),
    EditKind(flow.return_the_result, "ask.no-return", "habit.no-return", is_form=True),
    EditKind(wrappings.return_one_part, "ask.too-much", "habit.too-much", is_form=True),
    # "Undoes a habit": 67%.
    EditKind(habits.remove_rounding, "ask.rounding", "habit.rounding"),
    EditKind(habits.remove_early_stop, "ask.early-stop", "habit.early-stop"),
    EditKind(habits.remove_randomness, "ask.random", "habit.random"),
    EditKind(habits.start_from_zero, "ask.start", "habit.start"),
    EditKind(habits.shift_loop_bound, "ask.off-by-one", "habit.off-by-one"),
    EditKind(habits.advance_loop_counter, "ask.endless-loop", "habit.endless-loop"),
    EditKind(habits.copy_instead_of_alias, "ask.alias", "habit.alias"),
    EditKind(habits.separate_shared_rows, "ask.shared-rows", "habit.shared-rows"),
    EditKind(habits.change_threshold, "ask.threshold", "habit.threshold"),
    EditKind(habits.remove_special_case, "ask.special-case", "habit.special-case"),
    EditKind(flow.add_last_return, "ask.every-path", "habit.last-return"),
    EditKind(lists.keep_list_instead_of_none, "ask.in-place", "habit.in-place"),
    EditKind(lists.loop_over_a_copy, "ask.changed-in-loop", "habit.changed-in-loop"),
    *SLIPS_AND_LOOSE_ENDS,
    # "Drops a statement": 50%. It comes before a move, since moving a line out of the way can do the same as this.
    EditKind(removals.remove_statement, "ask.needed"),
    # "Moves a statement": 67%.
    MOVE_STATEMENT,
]
KINDS = [
    *LIKELY_KINDS,
    # "Changes a formula": 50%.
    EditKind(removals.remove_part_of_expression, "ask.needed"),
    EditKind(removals.remove_from_both_sides, "ask.needed"),
    EditKind(formulas.change_operator, "ask.operator"),
    EditKind(formulas.change_constant, "ask.value"),
    EditKind(formulas.change_function, "ask.function", min_operations=2),
    EditKind(formulas.add_brackets, "ask.brackets"),
    EditKind(flow.change_loop_exit, "ask.exit"),
    EditKind(lists.correct_list_idiom),
    EditKind(wrappings.transpose_or_reverse, "ask.layout"),
    EditKind(formulas.index_other_axis, "ask.layout"),
    EditKind(formulas.change_order, "ask.order"),
    EditKind(formulas.change_variable, "ask.variable"),
    EditKind(formulas.change_size, "ask.size"),
    EditKind(wrappings.apply_arithmetic),  # this may add a step or undo one, so no hint fits
    EditKind(formulas.change_call_option, "ask.argument"),
    EditKind(wrappings.apply_missing_step, "ask.step", min_operations=2),
    EditKind(wrappings.normalise_result, "ask.step", min_operations=2),
    EditKind(wrappings.take_one_part),
    EditKind(lists.handle_empty_input, "ask.empty"),
]
# The kinds that make mutants. The others would only make right code crash or leave it as it is, which says nothing
# about the hidden tests.
MUTATIONS = [kind for kind in KINDS if kind not in (*SLIPS_AND_LOOSE_ENDS, MOVE_STATEMENT)]


def edits(source: str, kinds: Collection[EditKind] = ()) -> Iterator[Edit]:
    """Yield each edit of these kinds to the source, in the order of `KINDS`. No two give the same code.

    The search for a repair gives `kinds`, and a kind is then skipped if the code has too few operations for it. To get
    mutants, leave `kinds` out: all the `MUTATIONS` are then made, however short the code is.
    """
    code = EditableCode(source)  # `code.source` is reformatted, and `code.original` keeps the student's layout
    wanted_kinds = MUTATIONS
    if kinds:
        operation_count = code.operation_count
        wanted_kinds = [kind for kind in kinds if operation_count >= kind.min_operations]
    sources_so_far = {code.source}
    for rank, kind in enumerate(KINDS):
        if kind not in wanted_kinds:
            continue
        # `node` is the part of the code that is at fault. `change` is its new text, or a list of splices to the source.
        for node, change in kind.changes(code):
            edited = code.with_change(node, change)
            # `edited` cannot show that nothing changed, since `with_change` writes `(x)` when `x` replaces `x`.
            changes_nothing = change == code.text(node)
            if changes_nothing or edited in sources_so_far:
                continue
            sources_so_far.add(edited)
            node_as_written = code.original_node[node]
            start, end = code.original.span(node_as_written)
            yield Edit(edited, start, end, node_as_written.lineno, kind, rank)

"""Small edits to a piece of code, with the likeliest kinds first. It knows array code, but no subject."""

from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from functools import partial

from olsgrade.grading.diagnosis.edits import flow, habits, lists, loose_ends, names
from olsgrade.grading.diagnosis.edits.formulas import (
    ADJUSTMENTS,
    NORMALISED,
    PICKINGS,
    REORDERINGS,
    STEPS,
    constants,
    functions,
    groupings,
    operators,
    options,
    orders,
    other_axes,
    removals,
    removed_statements,
    repeated_removals,
    sizes,
    variables,
    wrapped_results,
    wrappings,
)
from olsgrade.grading.diagnosis.edits.places import Change, Source


@dataclass(frozen=True)
class EditKind:
    changes: Callable[[Source], Iterator[Change]]
    question: str = ""  # for the student; it does not give the edit away
    habit: str = ""  # the mistake, where an edit of this kind shows what it is
    is_form: bool = False  # it leaves the method as it is
    is_slip: bool = False  # it only mends a name or a pair of brackets
    least_steps: int = 1  # that the code must have. With fewer, the edit itself could be the method


@dataclass(frozen=True)
class Edit:
    source: str  # all of the code, edited, and without its comments
    start: int  # of the place, in characters of the original
    end: int
    line: int  # from 1
    place: str  # its text
    kind: EditKind
    rank: int  # of its kind


def edits(source: str, kinds: Collection[EditKind] = ()) -> Iterator[Edit]:
    """Yield the edits of these kinds, in the order of `KINDS`. The default kinds are those that make mutants."""
    code = Source(source)
    seen = {code.source}
    for rank, kind in enumerate(KINDS):
        is_wanted = kind in kinds and code.steps >= kind.least_steps if kinds else kind in MUTATIONS
        for node, change in kind.changes(code) if is_wanted else ():
            edited = code.with_change(node, change)
            if change != code.text(node) and edited not in seen:
                seen.add(edited)
                place = code.as_written[node]
                start, end = code.written.span(place)
                yield Edit(edited, start, end, place.lineno, source[start:end], kind, rank)


# The code itself shows what its writer meant, so these count even where the results are those of a known mistake.
LOOSE_ENDS = [
    EditKind(names.missing_selves, "ask.self", "habit.self", is_slip=True),
    EditKind(names.unknown_names, "ask.unknown-name", "habit.name", is_slip=True),
    EditKind(names.misspellings, "ask.spelling", "habit.name", is_slip=True, least_steps=2),
    EditKind(names.hidden_functions, "ask.hidden-function", "habit.name", is_slip=True),
    EditKind(names.call_brackets, "ask.call", "habit.call", is_slip=True),
    EditKind(names.unpackings, "ask.unpacking", "habit.unpacking", is_slip=True),
    EditKind(habits.comparisons, "ask.comparison", "habit.comparison"),
    EditKind(loose_ends.missing_starts, "ask.no-start", "habit.no-start"),
    EditKind(loose_ends.dropped_results, "ask.dropped", "habit.dropped"),
    EditKind(loose_ends.unread_variables, "ask.unread", "habit.dropped"),
]
MOVES = EditKind(flow.moves, "ask.place", "habit.place")
# These are tried first, wherever the error is. A line that is not needed comes before one that is out of place.
LIKELY = [
    EditKind(habits.stubs, "ask.placeholder", "habit.placeholder", is_form=True, least_steps=0),
    EditKind(flow.missing_returns, "ask.no-return", "habit.no-return", is_form=True),
    EditKind(partial(wrapped_results, PICKINGS), "ask.too-much", "habit.too-much", is_form=True),
    EditKind(habits.roundings, "ask.rounding", "habit.rounding"),
    EditKind(habits.early_stops, "ask.early-stop", "habit.early-stop"),
    EditKind(habits.random_numbers, "ask.random", "habit.random"),
    EditKind(habits.starting_values, "ask.start", "habit.start"),
    EditKind(habits.miscounts, "ask.off-by-one", "habit.off-by-one"),
    EditKind(habits.endless_loops, "ask.endless-loop", "habit.endless-loop"),
    EditKind(habits.aliases, "ask.alias", "habit.alias"),
    EditKind(habits.shared_rows, "ask.shared-rows", "habit.shared-rows"),
    EditKind(habits.small_numbers, "ask.threshold", "habit.threshold"),
    EditKind(habits.special_cases, "ask.special-case", "habit.special-case"),
    EditKind(flow.last_returns, "ask.every-path", "habit.last-return"),
    EditKind(lists.kept_nones, "ask.in-place", "habit.in-place"),
    EditKind(lists.changed_in_loops, "ask.changed-in-loop", "habit.changed-in-loop"),
    *LOOSE_ENDS,
    EditKind(removed_statements, "ask.needed"),
    MOVES,
]
KINDS = [
    *LIKELY,
    EditKind(removals, "ask.needed"),
    EditKind(repeated_removals, "ask.needed"),
    EditKind(operators, "ask.operator"),
    EditKind(constants, "ask.value"),
    EditKind(functions, "ask.function", least_steps=2),
    EditKind(groupings, "ask.brackets"),
    EditKind(flow.exits, "ask.exit"),
    EditKind(lists.idioms),
    EditKind(partial(wrappings, REORDERINGS), "ask.layout"),
    EditKind(other_axes, "ask.layout"),
    EditKind(orders, "ask.order"),
    EditKind(variables, "ask.variable"),
    EditKind(sizes, "ask.size"),
    EditKind(partial(wrappings, ADJUSTMENTS)),
    EditKind(options, "ask.argument"),
    EditKind(partial(wrappings, STEPS), "ask.step", least_steps=2),
    EditKind(partial(wrapped_results, [NORMALISED]), "ask.step", least_steps=2),
    EditKind(partial(wrappings, PICKINGS)),
    EditKind(lists.empty_guards, "ask.empty"),
]
# The others would only make right code crash or leave it as it is, which says nothing about a suite.
MUTATIONS = [kind for kind in KINDS if kind not in (*LOOSE_ENDS, MOVES)]

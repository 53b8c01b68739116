"""Reads what `@given` and `@example` say about a test.

Hypothesis has no public way to ask for a test's strategies, their branches or its examples. This file alone relies on
its internals, and `pyproject.toml` pins the version for that reason.

A *regime* is one kind of input that a test asks for. `@given(case=tall | wide)` has the two regimes `tall` and `wide`.
Cases are drawn from each regime separately, so that none is missed by chance.
"""

import contextlib
import inspect
import itertools
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any
from unittest import mock

from hypothesis import strategies as st
from hypothesis.internal.conjecture import providers
from hypothesis.internal.constants_ast import Constants

from olsgrade.grading.author_errors import UnusableError

Drawn = dict[str, Any]  # values, by the names of a test's arguments


def without_local_constants() -> contextlib.AbstractContextManager[object]:
    """Return a context in which Hypothesis does not search the loaded modules for numbers to draw.

    That search is slow, and a seed's cases would depend on which modules are loaded.
    """
    return mock.patch.object(providers, "_get_local_constants", Constants)  # `Constants()` is an empty collection


@dataclass(frozen=True, eq=False)
class Inputs:
    """A test function, taken apart into its body and the inputs that its decorators give it."""

    body: Callable[..., None]  # the test as it was written, without its decorators
    strategies: dict[str, st.SearchStrategy[Any]]  # from `@given`, by the name of the argument
    examples: list[Drawn]  # one for each `@example`, from top to bottom

    @property
    def names(self) -> list[str]:
        """The names of the arguments that `@given` fills. Without `@given`, those that the first `@example` fills."""
        if self.strategies:
            return list(self.strategies)
        return list(self.examples[0]) if self.examples else []

    def regimes(self) -> list[st.SearchStrategy[Drawn]]:
        """Return a strategy for each way to choose one side of every `a | b` in `@given`.

        `@given(x=a | b, y=c | d)` has four regimes, and a test without `@given` has none.
        """
        # The `branches` of `a | b` are [a, b]. A strategy without a `|` is its own only branch.
        choices = itertools.product(*(strategy.branches for strategy in self.strategies.values()))
        # Without any strategies, `product` still gives one empty choice, which is no regime.
        return [st.tuples(*choice).map(self._by_name) for choice in choices if choice]

    def _by_name(self, values: tuple[Any, ...]) -> Drawn:
        """Return the values, one from each strategy, under the names of their arguments."""
        return dict(zip(self.strategies, values, strict=True))


def inputs_of(test: Any) -> Inputs:
    """Take a decorated test function apart. Raise `UnusableError` if its `@given` or an `@example` is wrong."""
    handle = getattr(test, "hypothesis", None)  # where `@given` keeps the function and its strategies, if it is used
    body = handle.inner_test if handle else test
    strategies = dict(handle._given_kwargs) if handle else {}
    bottom_up = getattr(test, "hypothesis_explicit_examples", ())  # the order in which decorators are applied
    examples = [_values_in_example(test, body, example) for example in reversed(bottom_up)]
    inputs = Inputs(body, strategies, examples)
    for name, strategy in strategies.items():
        if not isinstance(strategy, st.SearchStrategy):
            raise UnusableError(f"in {test.__name__}, `{name}` is given no strategy. Try st.sampled_from([...]).")
    if any(example.keys() != set(inputs.names) for example in examples):
        raise UnusableError(
            f"each @example of {test.__name__} must give these and no others: {', '.join(inputs.names)}."
        )
    return inputs


def _values_in_example(test: Any, body: Callable[..., None], example: Any) -> Drawn:
    """Return the values of one `@example` by name. As in Hypothesis, values without names go to the last arguments."""
    if example.raises:  # only `@example(...).xfail()` sets this
        raise UnusableError(f"{test.__name__} uses .xfail(), which cannot earn points. Expect Raises(...) instead.")
    if example.kwargs:  # an example has either `kwargs` or `args`, and never both
        return dict(example.kwargs)
    parameters = list(inspect.signature(body).parameters)
    last_parameters = parameters[-len(example.args) :]  # for `test(student, x, y)` and the args (1, 2), x and y
    return dict(zip(last_parameters, example.args, strict=False))

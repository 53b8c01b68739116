"""Reads what `@given` and `@example` say about a test.

Hypothesis has no public way to ask for a test's strategies, their branches or its examples. This file alone relies on
its internals, and `pyproject.toml` pins the version for that reason.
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
    """Hypothesis reads every loaded module for numbers to draw. That is slow, and a seed's cases would depend on it."""
    return mock.patch.object(providers, "_get_local_constants", Constants)


@dataclass(frozen=True, eq=False)
class Inputs:
    body: Callable[..., None]  # the test as it was written
    strategies: dict[str, st.SearchStrategy[Any]]
    examples: list[Drawn]

    @property
    def names(self) -> list[str]:
        return list(self.strategies or next(iter(self.examples), {}))

    def regimes(self) -> list[st.SearchStrategy[Drawn]]:
        """One for each choice of a side of every `a | b`."""
        choices = itertools.product(*(strategy.branches for strategy in self.strategies.values()))
        return [st.tuples(*choice).map(self._named) for choice in choices if choice]

    def _named(self, values: tuple[Any, ...]) -> Drawn:
        return dict(zip(self.strategies, values, strict=True))


def inputs_of(test: Any) -> Inputs:
    handle = getattr(test, "hypothesis", None)
    body, strategies = (handle.inner_test, dict(handle._given_kwargs)) if handle else (test, {})
    examples = [_example(test, body, each) for each in reversed(getattr(test, "hypothesis_explicit_examples", ()))]
    found = Inputs(body, strategies, examples)
    for name, strategy in strategies.items():
        if not isinstance(strategy, st.SearchStrategy):
            raise UnusableError(f"in {test.__name__}, `{name}` is given no strategy. Try st.sampled_from([...]).")
    if any(each.keys() != set(found.names) for each in examples):
        raise UnusableError(
            f"each @example of {test.__name__} must give these and no others: {', '.join(found.names)}."
        )
    return found


def _example(test: Any, body: Callable[..., None], example: Any) -> Drawn:
    """As in Hypothesis, values without names go to the last arguments."""
    if example.raises:
        raise UnusableError(f"{test.__name__} uses .xfail(), which cannot earn points. Expect Raises(...) instead.")
    names = list(inspect.signature(body).parameters)
    return dict(example.kwargs or zip(names[-len(example.args) :], example.args, strict=False))

"""How a class with `fit` and `predict` is tried: as one function of all their arguments, and then as it is used."""

import copy
import inspect
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from olsgrade.common.notebook_rules.comparing import numbers_in

DATA = ("X", "y", "X_new")  # the last arguments. Those before them are the constructor's
SAME_RESULT = 1e-6  # the relative difference that rounding may make


class Use(NamedTuple):
    """Code that comes before a call, and must make no difference to its result."""

    key: str  # of the message that says what went wrong
    before: str  # its inputs are made up, so it is no fault if this raises
    function: str  # an expression for what is then called
    arguments: Sequence[str]

    @property
    def call(self) -> str:
        return f"{self.function}({', '.join(self.arguments)})"


class ModelFunction:
    def __init__(self, model_class: type) -> None:
        self._class = model_class
        self.lost_model = False  # `fit` did not return it

    def __call__(self, *args: Any) -> Any:
        *settings, X, y, X_new = args
        model = self._class(*settings)
        fitted = model.fit(X, y)
        self.lost_model = not hasattr(fitted, "predict")
        return (model if self.lost_model else fitted).predict(X_new)


def as_function(answer: Callable[..., Any]) -> Callable[..., Any]:
    return ModelFunction(answer) if isinstance(answer, type) else answer


def parameters_of(answer: Callable[..., Any]) -> list[str]:
    own = list(inspect.signature(answer).parameters)
    return [*own, *DATA] if isinstance(answer, type) else own


def written_call(name: str, args: Sequence[str], is_model: bool) -> str:
    if not is_model:
        return f"{name}({', '.join(args)})"
    *settings, X, y, X_new = args
    return f"{name}({', '.join(settings)}).fit({X}, {y}).predict({X_new})"


def uses_of_model(name: str, variables: Mapping[str, object]) -> list[Use]:
    """Return the ways in which a model is used, as code that reads its arguments from `variables`.

    The other data are the same less their first row, which suits any kind of features and labels.
    """
    *settings, X, y, X_new = variables
    doubled = [f"2 * {setting}" if type(variables[setting]) in (int, float) else setting for setting in settings]
    new_model = f"{name}({', '.join(settings)})"
    fitted = f"my_model = {new_model}.fit({X}, {y})"
    other_rows = f"{X}[1:].copy()"
    on_other_data = f"fit({other_rows}, {y}[1:].copy())"
    side_by_side = f"my_model = {new_model}\nother_model = {name}({', '.join(doubled)})"
    return [
        Use("state.predict-twice", f"{fitted}\nmy_model.predict({other_rows})", "my_model.predict", [X_new]),
        Use("state.two-models", f"{fitted}\n{new_model}.{on_other_data}", "my_model.predict", [X_new]),
        Use("state.two-models", side_by_side, f"my_model.fit({X}, {y}).predict", [X_new]),
        Use(
            "state.second-fit",
            f"my_model = {new_model}.{on_other_data}\nmy_model.predict({other_rows})",
            f"my_model.fit({X}, {y}).predict",
            [X_new],
        ),
    ]


def failing_use(model_class: type, args: Sequence[Any], result: object) -> Use | None:
    """Return the first use after which the model no longer gives `result`. This is the self-checks' way to try it."""
    variables = dict(zip([f"argument_{number}" for number in range(len(args))], args, strict=True))
    for use in uses_of_model("Model", variables):
        names = {"Model": model_class, **copy.deepcopy(variables)}
        try:
            exec(use.before, names)
        except Exception:
            continue
        try:
            if not _is_same(eval(use.call, names), result):
                return use
        except Exception:
            return use
    return None


def _is_same(one: object, other: object) -> bool:
    first, second = numbers_in(one), numbers_in(other)
    if first is None or second is None:
        return repr(one) == repr(other)
    slack = SAME_RESULT * np.abs(np.nan_to_num(second)).max(initial=0)
    return np.allclose(first, second, 0, slack, equal_nan=True)

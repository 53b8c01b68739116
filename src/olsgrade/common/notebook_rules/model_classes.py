"""Tries an answer that is a class with `fit` and `predict`. "Model" here means an instance of such a class.

First the class is tried as one function, `Class(*settings).fit(X, y).predict(X_new)`. Then it is tried as it is used in
practice, such as with a second `fit`, to see whether it keeps state that it should not.
"""

import copy
import inspect
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from olsgrade.common.notebook_rules.comparing import numbers_in

DATA_PARAMETERS = ("X", "y", "X_new")  # the last arguments. Those before them, the settings, go to the constructor
SAME_RESULT = 1e-6  # the relative difference that rounding may make


class Use(NamedTuple):
    """Code that runs before a call, and must make no difference to the call's result."""

    key: str  # of the message that says what went wrong if it does make a difference
    before: str  # the code that runs first. Its inputs are made up, so it is no fault if it raises
    function: str  # an expression for what is then called
    arguments: Sequence[str]  # an expression for each argument of that call

    @property
    def call(self) -> str:
        return f"{self.function}({', '.join(self.arguments)})"


class ModelFunction:
    """A class with `fit` and `predict`, wrapped as one function of its settings, `X`, `y` and `X_new`."""

    def __init__(self, model_class: type) -> None:
        self._class = model_class
        self.lost_model = False  # whether `fit` failed to return the model, in the last call

    def __call__(self, *args: Any) -> Any:
        """Make a model, fit it, and return its predictions. That works even if `fit` lacks `return self`."""
        *settings, X, y, X_new = args
        model = self._class(*settings)
        returned = model.fit(X, y)
        self.lost_model = not hasattr(returned, "predict")
        fitted = model if self.lost_model else returned
        return fitted.predict(X_new)


def as_function(answer: Callable[..., Any]) -> Callable[..., Any]:
    """Return a class wrapped as a `ModelFunction`, and a function as it is."""
    return ModelFunction(answer) if isinstance(answer, type) else answer


def parameters_of(answer: Callable[..., Any]) -> list[str]:
    """Return the names of a function's parameters. For a class, return its constructor's, then X, y and X_new."""
    parameters = list(inspect.signature(answer).parameters)
    return [*parameters, *DATA_PARAMETERS] if isinstance(answer, type) else parameters


def written_call(name: str, args: Sequence[str], is_model: bool) -> str:
    """Return a call as a student would type it: `gram(X)`, or for a class `Model(lam).fit(X, y).predict(X_new)`."""
    if not is_model:
        return f"{name}({', '.join(args)})"
    *settings, X, y, X_new = args
    return f"{name}({', '.join(settings)}).fit({X}, {y}).predict({X_new})"


def uses_of_model(name: str, variables: Mapping[str, object]) -> list[Use]:
    """Return the code of four ways to use the class `name`, in each of which it must predict what a fresh model would.

    1. The model predicts for other rows first.
    2. A second model is fitted between this model's `fit` and its `predict`.
    3. A second model, with other settings, is made before this model's `fit`.
    4. The model is fitted on other data first, and is then fitted again.

    `variables` has the settings and then the data by name, as in `{"lam": 0.5, "X": ..., "y": ..., "X_new": ...}`.
    The other data are X and y without their first row, because a row can be dropped from data of any kind.
    """
    *settings, X, y, X_new = variables.keys()  # only the names, from which we write code as strings
    # Other settings, for a second model: each number is doubled, and anything else stays.
    doubled = [f"2 * {setting}" if type(variables[setting]) in (int, float) else setting for setting in settings]
    new_model = f"{name}({', '.join(settings)})"
    fit_my_model = f"my_model = {new_model}.fit({X}, {y})"
    other_rows = f"{X}[1:].copy()"
    fitted_on_other_data = f"{new_model}.fit({other_rows}, {y}[1:].copy())"

    predict_other_rows = f"{fit_my_model}\nmy_model.predict({other_rows})"
    fit_another_model = f"{fit_my_model}\n{fitted_on_other_data}"
    make_another_model = f"my_model = {new_model}\nother_model = {name}({', '.join(doubled)})"
    use_on_other_data = f"my_model = {fitted_on_other_data}\nmy_model.predict({other_rows})"
    fit_and_predict = f"my_model.fit({X}, {y}).predict"
    return [  # each has a message's key, the code that runs first, and then what is called on X_new
        Use("state.predict-twice", predict_other_rows, "my_model.predict", [X_new]),
        Use("state.two-models", fit_another_model, "my_model.predict", [X_new]),
        Use("state.two-models", make_another_model, fit_and_predict, [X_new]),
        Use("state.second-fit", use_on_other_data, fit_and_predict, [X_new]),
    ]


def failing_use(model_class: type, args: Sequence[Any], result: object) -> Use | None:
    """Return the first use after which the class no longer predicts `result` for these arguments, or None.

    This runs the student's code in our own process, and so is only for the self-checks.
    """
    variables = {f"argument_{number}": value for number, value in enumerate(args)}
    for use in uses_of_model("Model", variables):
        namespace = {"Model": model_class, **copy.deepcopy(variables)}
        try:
            exec(use.before, namespace)
        except Exception:  # the made-up inputs do not suit the class, which proves nothing
            continue
        try:
            if not _is_same_result(eval(use.call, namespace), result):
                return use
        except Exception:  # this call has the real arguments, on which a fresh model did not raise
            return use
    return None


def _is_same_result(result: object, earlier_result: object) -> bool:
    """Tell whether two results agree: numbers up to rounding, and anything else by its `repr`."""
    numbers = numbers_in(result)
    earlier_numbers = numbers_in(earlier_result)
    if numbers is None or earlier_numbers is None:
        return repr(result) == repr(earlier_result)
    largest = np.abs(np.nan_to_num(earlier_numbers)).max(initial=0)
    return np.allclose(numbers, earlier_numbers, rtol=0, atol=SAME_RESULT * largest, equal_nan=True)

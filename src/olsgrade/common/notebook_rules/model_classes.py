"""A class with `fit` and `predict` is tried as one function of all their arguments."""

import inspect
from collections.abc import Callable, Sequence
from typing import Any

DATA = ("X", "y", "X_new")  # the last arguments. Those before them are the constructor's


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

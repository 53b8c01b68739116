"""Makes a student's process behave as NumPy 1.26 and Matplotlib 3.8 do, and notes what today's spelling is.

Only an answer that has failed on our own libraries is run like this. It cannot be undone, so the process is not reused.
"""

import builtins
import ctypes
import functools
import importlib
import math
import sys
import types
from collections.abc import Callable
from typing import Any

import matplotlib
import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from matplotlib.legend import Legend
from matplotlib.lines import Line2D

from olsgrade.sandbox.child.invoke import is_students
from olsgrade.sandbox.wire import Advice

IMMUTABLE_TYPE = 1 << 8
advice: dict[Advice, None] = {}  # in the order in which they came up

# What was removed, and the expression to write today. That same expression is what we put back.
NUMPY = {
    **dict.fromkeys(("Inf", "Infinity", "infty", "PINF"), "np.inf"),
    **dict.fromkeys(("NaN", "NAN"), "np.nan"),
    **dict.fromkeys(("complex_", "cfloat"), "np.complex128"),
    **dict.fromkeys(("longcomplex", "clongfloat"), "np.clongdouble"),
    **dict.fromkeys(("string_", "bytes0"), "np.bytes_"),
    **dict.fromkeys(("unicode_", "str0"), "np.str_"),
    **{name: f"np.exceptions.{name}" for name in np.exceptions.__all__},
    "NINF": "-np.inf",
    "NZERO": "-0.0",
    "PZERO": "0.0",
    "RankWarning": "np.exceptions.RankWarning",
    "alltrue": "np.all",
    "bool8": "np.bool_",
    "cumproduct": "np.cumprod",
    "fastCopyAndTranspose": "lambda a: np.array(a).T.copy()",
    "find_common_type": "lambda arrays, scalars: np.result_type(*arrays, *scalars)",
    "float_": "np.float64",
    "in1d": "lambda a, b, **options: np.isin(a, b, **options).ravel()",
    "int0": "np.intp",
    "issubclass_": "issubclass",
    "issubsctype": "np.issubdtype",
    "longfloat": "np.longdouble",
    "mat": "np.asmatrix",
    "math": "math",
    "msort": "lambda a: np.sort(a, axis=0)",
    "obj2sctype": "lambda kind: np.dtype(kind).type",
    "object0": "np.object_",
    "product": "np.prod",
    "round_": "np.round",
    "row_stack": "np.vstack",
    "singlecomplex": "np.complex64",
    "sometrue": "np.any",
    "trapz": "np.trapezoid",
    "uint0": "np.uintp",
    "asfarray": "lambda a, dtype=float: np.asarray(a, dtype if np.issubdtype(dtype, np.inexact) else float)",
    "cast": "{kind: lambda a, kind=kind: np.asarray(a, kind) for kind in (float, int, 'f', 'd', np.float64)}",
    "disp": "print",
}
COLOUR_MAPS = {"get_cmap": "plt.get_cmap", "register_cmap": "matplotlib.colormaps.register"}
REMOVED: dict[str, dict[str, str]] = {
    "numpy": NUMPY,
    "numpy.linalg": {"linalg": "np.linalg"},
    "matplotlib.cm": COLOUR_MAPS,
    "matplotlib.pyplot": {"register_cmap": COLOUR_MAPS["register_cmap"]},
}
# Modules that were made private, and where their functions are today.
MOVED = {"numpy.linalg.linalg": "numpy.linalg"} | {
    f"numpy.lib.{name}": "numpy"
    for name in (
        "arraysetops",
        "function_base",
        "index_tricks",
        "polynomial",
        "shape_base",
        "twodim_base",
        "type_check",
    )
}
RENAMED_KEYWORDS: dict[tuple[Any, str], dict[str, str | None]] = {
    (np, "reshape"): {"newshape": "shape"},
    (np, "corrcoef"): {"bias": None, "ddof": None},
    (Axes, "boxplot"): {"labels": "tick_labels"},
    **{(np, name): {"interpolation": "method"} for name in ("percentile", "quantile", "nanpercentile", "nanquantile")},
}


def restore() -> None:
    for name, removed in REMOVED.items():
        _put_back(importlib.import_module(name), removed)
    for old, new in MOVED.items():
        parent, _, child = old.rpartition(".")
        sys.modules.setdefault(old, sys.modules[new])
        if new == "numpy":
            vars(sys.modules[parent]).setdefault(child, np)
    kept_from_builtins = {"abs", "bool", "max", "min", "pow", "round"}  # `from numpy import *` left these alone
    vars(np)["__all__"] = [*(set(np.__all__) - kept_from_builtins), *(NUMPY.keys() - {"math"})]
    np.sctypeDict.update(float_=np.float64, complex_=np.complex128, cfloat=np.complex128)
    for (owner, name), keywords in RENAMED_KEYWORDS.items():
        _rename_keywords(owner, name, keywords)
    _restore_calls()
    _restore_arrays()
    _restore_plots()


def _advise(said: Advice) -> None:
    """Only the student's own use of something old is worth a word: libraries probe for such names too."""
    frame: types.FrameType | None = sys._getframe(1)
    while frame and frame.f_globals is globals():
        frame = frame.f_back
    if frame and is_students(frame):
        advice[said] = None


def _put_back(module: types.ModuleType, removed: dict[str, str]) -> None:
    otherwise = vars(module).get("__getattr__")

    def look_up(name: str) -> Any:
        if name in removed:
            today = removed[name]
            if name == "asfarray":
                today = "np.asarray(a, dtype=float)"
            shown = today.split(": ", 1)[1] if today.startswith("lambda") else today
            _advise(Advice("removed", f"{module.__name__}.{name}", shown))
            return eval(removed[name], {"np": np, "plt": plt, "math": math, "matplotlib": matplotlib})
        if otherwise:
            return otherwise(name)
        raise AttributeError(f"module {module.__name__!r} has no attribute {name!r}")

    vars(module)["__getattr__"] = look_up


def _if_refused(owner: Any, name: str, old: str, new: str, as_before: Callable[..., Any]) -> None:
    """Where today's function refuses a call, `as_before` gets it, with that function as its first argument."""
    function = getattr(owner, name)

    @functools.wraps(function)
    def call(*args: Any, **options: Any) -> Any:
        try:
            return function(*args, **options)
        except (TypeError, ValueError, RuntimeError) as refusal:
            try:
                result = as_before(function, *args, **options)
            except Exception:
                raise refusal from None
        _advise(Advice("refused", old, new))
        return result

    setattr(owner, name, call)


def _rename_keywords(owner: Any, name: str, keywords: dict[str, str | None]) -> None:
    def as_before(function: Callable[..., Any], *args: Any, **options: Any) -> Any:
        first = [options.pop("a")] if "a" in options else []
        renamed = {keywords.get(key, key): value for key, value in options.items()}
        return function(*first, *args, **{key: value for key, value in renamed.items() if key})

    old, new = (", ".join(f"{key}=..." for key in keys if key) for keys in (keywords, keywords.values()))
    _if_refused(owner, name, f"{name}({old})", f"{name}({new})", as_before)


def _restore_calls() -> None:
    def padded(vectors: Any) -> Any:
        return np.concatenate([vectors, np.zeros_like(vectors)[..., :1]], axis=-1)

    def summed(_: Any, values: Any) -> Any:
        return builtins.sum(values) if isinstance(values, types.GeneratorType) else _(values)

    def asarray(function: Any, *args: Any, copy: bool, **options: Any) -> Any:
        return function(*args, copy=copy or None, **options)

    def spanned(function: Any, *ends: Any, **options: Any) -> Any:
        return function(*(np.asarray(end).item() for end in ends), **options)

    def solved(function: Any, a: Any, b: Any) -> Any:
        return function(a, b[..., None])[..., 0] if a.ndim > 2 else function(a, b)

    def factored(function: Any, a: Any, mode: str) -> Any:
        return function(a, "reduced" if mode in ("f", "full") else mode)

    _if_refused(np, "array", "np.array(a, copy=False)", "np.asarray(a)", asarray)
    _if_refused(np, "sum", "np.sum(x for x in xs)", "sum(x for x in xs)", summed)
    for name in ("nonzero", "where"):
        _if_refused(np, name, f"np.{name}(1)", f"np.{name}(np.atleast_1d(1))", lambda f, a: f(np.atleast_1d(a)))
    _if_refused(np, "arange", "np.arange(array)", "np.arange(array.item())", spanned)
    products = "a[0] * b[1] - a[1] * b[0]"
    _if_refused(np, "cross", "np.cross(a, b)", products, lambda f, a, b: f(padded(a), padded(b))[..., 2])
    _if_refused(np.linalg, "solve", "solve(matrices, vectors)", "solve(matrices, vectors[..., None])[..., 0]", solved)
    _if_refused(np.linalg, "cholesky", "cholesky(a=A)", "cholesky(A)", lambda f, a: f(a))
    _if_refused(np.linalg, "qr", "qr(A, 'full')", "qr(A, 'reduced')", factored)
    eig, eigvals = np.linalg.eig, np.linalg.eigvals

    def real_eig(a: Any) -> Any:
        found = eig(a)
        return found if found.eigenvalues.imag.any() else type(found)(*(part.real for part in found))

    def real_eigvals(a: Any) -> Any:
        return found if (found := eigvals(a)).imag.any() else found.real

    vars(np.linalg).update(eig=real_eig, eigvals=real_eigvals)


def _restore_arrays() -> None:
    """An array with one entry used to pass for a number: in `float`, in `math`, and when stored in an entry."""

    def converter(kind: type) -> Callable[[Any], Any]:
        today = getattr(np.ndarray, f"__{kind.__name__}__")

        def convert(array: Any) -> Any:
            if array.ndim and array.size == 1:
                _advise(Advice("one-entry"))
                return kind(array.item())
            return today(array)

        return convert

    def method(name: str, today: str, function: Callable[..., Any]) -> Callable[..., Any]:
        def call(*args: Any, **options: Any) -> Any:
            _advise(Advice("removed", f"array.{name}", today))
            return function(*args, **options)

        return call

    def itemset(array: Any, *where_and_value: Any) -> None:
        *where, value = where_and_value
        index = where[0] if len(where) == 1 else tuple(where) or 0
        (array if isinstance(index, tuple) else array.flat)[index] = value

    def is_true(array: Any) -> bool:
        if not array.size:
            _advise(Advice("refused", "if array", "if array.size"))
        return bool(array.size) and is_true_today(array)

    is_true_today = np.ndarray.__bool__
    methods = {f"__{kind.__name__}__": converter(kind) for kind in (float, int, complex)} | {
        "__bool__": is_true,
        "ptp": method(
            "ptp", "np.ptp(array)", lambda array, *args, **options: np.ptp(np.asarray(array), *args, **options)
        ),
        "itemset": method("itemset", "array[index] = value", itemset),
        "tostring": method("tostring", "array.tobytes()", np.ndarray.tobytes),
    }
    _set_on_builtin_type(np.ndarray, methods)
    double = np.float64

    class Double(np.float64):
        def __new__(cls, value: Any = 0) -> Any:
            return double(float(value) if np.size(value) == 1 else value)

    vars(np)["float64"] = Double


def _set_on_builtin_type(kind: type, attributes: dict[str, Any]) -> None:
    """Python guards such a type with one flag, and otherwise updates it and its subclasses as it does any class."""
    words = (ctypes.c_ulong * (type.__basicsize__ // 2 // ctypes.sizeof(ctypes.c_ulong))).from_address(id(kind))
    flags = list(words).index(kind.__flags__)
    words[flags] &= ~IMMUTABLE_TYPE
    for name, value in attributes.items():
        setattr(kind, name, value)
    words[flags] |= IMMUTABLE_TYPE


def _restore_plots() -> None:
    def one_label(plot: Any, *args: Any, label: Any, **options: Any) -> Any:
        return plot(*args, label=str(label), **options)

    def by_keyword(legend: Any, axes: Axes, *_: Any, **options: Any) -> Any:
        return legend(axes, **options)

    _if_refused(Axes, "plot", "plot(x, y, label=['a', 'b'])", "plot(x, y, label='a')", one_label)
    _if_refused(Axes, "legend", "legend(lines, labels=names)", "legend(lines, names)", by_keyword)
    for name in ("set_xdata", "set_ydata"):
        _if_refused(Line2D, name, f"{name}(1)", f"{name}([1])", lambda f, line, value: f(line, [value]))

    def plot_date(axes: Axes, x: Any, y: Any, fmt: str = "o", **options: Any) -> Any:
        _advise(Advice("removed", "plot_date", "plot"))
        return axes.plot(x, y, fmt, **{key: options[key] for key in options.keys() - {"tz", "xdate", "ydate"}})

    def handles(legend: Legend) -> Any:
        _advise(Advice("removed", "legendHandles", "legend_handles"))
        return legend.legend_handles

    setattr(Legend, "legendHandles", property(handles))  # noqa: B010
    setattr(Axes, "plot_date", plot_date)  # noqa: B010
    vars(plt)["plot_date"] = lambda *args, **options: plot_date(plt.gca(), *args, **options)

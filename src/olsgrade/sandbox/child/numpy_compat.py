"""Makes a student's process behave as NumPy 1.26 and Matplotlib 3.8 do, and notes what today's spelling is.

Only an answer that has failed on our own libraries is run like this. It cannot be undone, so the process is not reused.

Whenever the student's code uses something old, an `Advice(kind of change, old code, new code)` is added to `advice`.

A *fallback* is tried when today's version of a function refuses a call. It gets that version as its first argument,
`today`, and then the call's own arguments. If the fallback raises too, the first error is raised.
"""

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

IMMUTABLE_TYPE = 1 << 8  # CPython's Py_TPFLAGS_IMMUTABLETYPE
MATRIX_NDIM = 2
advice: dict[Advice, None] = {}  # a set that keeps the order in which the pieces came up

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
# By a function's owner and name, each old keyword with its new one. None is for a keyword that was dropped.
RENAMED_KEYWORDS: dict[tuple[Any, str], dict[str, str | None]] = {
    (np, "reshape"): {"newshape": "shape"},
    (np, "corrcoef"): {"bias": None, "ddof": None},
    (Axes, "boxplot"): {"labels": "tick_labels"},
    **{(np, name): {"interpolation": "method"} for name in ("percentile", "quantile", "nanpercentile", "nanquantile")},
}


def restore() -> None:
    """Patch NumPy and Matplotlib in this process, for good, so that they accept what their older versions did."""
    for module_name, removed in REMOVED.items():
        _put_back_names(importlib.import_module(module_name), removed)
    _restore_moved_modules()
    _restore_star_import()
    np.sctypeDict.update(float_=np.float64, complex_=np.complex128, cfloat=np.complex128)  # for `dtype="float_"`
    for (owner, name), keywords in RENAMED_KEYWORDS.items():
        _accept_old_keywords(owner, name, keywords)
    _restore_calls()
    _restore_real_eigenvalues()
    _restore_arrays()
    _restore_float64()
    _restore_plots()


def _restore_moved_modules() -> None:
    """Let the old name of each moved module, such as `numpy.lib.polynomial`, lead to where its functions are today."""
    for old_module, new_module in MOVED.items():
        sys.modules.setdefault(old_module, sys.modules[new_module])  # for `import numpy.lib.polynomial`
        # A module of `np.lib` must also work as an attribute. `REMOVED` already supplies `np.linalg.linalg`.
        is_from_np_lib = new_module == "numpy"
        if is_from_np_lib:
            parent, _, submodule = old_module.rpartition(".")
            vars(sys.modules[parent]).setdefault(submodule, np)


def _restore_star_import() -> None:
    """Make `from numpy import *` bring what it used to.

    The old import brought the names that have since been removed, except for `math`. It did not bring NumPy's `max`,
    `round` and the like, which today hide Python's built-ins of the same names.
    """
    builtin_names = {"abs", "bool", "max", "min", "pow", "round"}
    todays_names = set(np.__all__) - builtin_names
    removed_names = NUMPY.keys() - {"math"}
    vars(np)["__all__"] = [*todays_names, *removed_names]


def _advise(piece: Advice) -> None:
    """Add a piece of advice, if the nearest caller outside this module is the student's own code.

    Libraries probe for old names too, and that is not worth a word.
    """
    frame: types.FrameType | None = sys._getframe(1)
    while frame and frame.f_globals is globals():  # skip the frames of this module
        frame = frame.f_back
    if frame and is_students(frame):
        advice[piece] = None


def _put_back_names(module: types.ModuleType, removed: dict[str, str]) -> None:
    """Give the module a `__getattr__` that supplies its removed names. `removed` has an expression for each name."""
    own_getattr = vars(module).get("__getattr__")  # the one that the module has already, if any

    def look_up(name: str) -> Any:
        """Return the value of a removed name, and advise on it. Any other name is left to the module."""
        if name in removed:
            _advise(Advice("removed", f"{module.__name__}.{name}", _spelling_to_show(name, removed[name])))
            return eval(removed[name], {"np": np, "plt": plt, "math": math, "matplotlib": matplotlib})
        if own_getattr:
            return own_getattr(name)
        raise AttributeError(f"module {module.__name__!r} has no attribute {name!r}")

    vars(module)["__getattr__"] = look_up


def _spelling_to_show(name: str, expression: str) -> str:
    """Return the code that a student is told to write for a removed name: its expression, or a lambda's body.

    So "np.inf" stays as it is, and "lambda a: np.sort(a, axis=0)" gives "np.sort(a, axis=0)".
    """
    if name == "asfarray":  # its exact replacement is too long to be good advice
        return "np.asarray(a, dtype=float)"
    return expression.split(": ", 1)[1] if expression.startswith("lambda") else expression


def _add_fallback(owner: Any, name: str, old_spelling: str, new_spelling: str, fallback: Callable[..., Any]) -> None:
    """Wrap the function `name` of a module or a class, so that the fallback is tried if the function refuses a call.

    `old_spelling` and `new_spelling` are example code. If the fallback succeeds, the student is advised to write the
    new in place of the old.
    """
    today = getattr(owner, name)

    @functools.wraps(today)
    def call(*args: Any, **options: Any) -> Any:
        """Call today's function or else, with advice, the fallback. If both fail, raise the first error."""
        try:
            return today(*args, **options)
        except (TypeError, ValueError, RuntimeError) as refusal:
            try:
                result = fallback(today, *args, **options)
            except Exception:
                raise refusal from None
        _advise(Advice("refused", old_spelling, new_spelling))
        return result

    setattr(owner, name, call)


def _accept_old_keywords(owner: Any, name: str, keywords: dict[str, str | None]) -> None:
    """Let a function accept its old keywords again. `keywords` has the new name of each, or None if it was dropped."""

    def with_new_keywords(today: Callable[..., Any], *args: Any, **options: Any) -> Any:
        """Call the function with each old keyword renamed or left out, and with any `a=` as its first argument."""
        if "a" in options:  # as in `np.reshape(a=x, ...)`, which takes its array only by position today
            args = (options.pop("a"), *args)
        new_options = {}
        for keyword, value in options.items():
            new_keyword = keywords.get(keyword, keyword)  # a keyword that is not listed stays as it is
            if new_keyword is not None:
                new_options[new_keyword] = value
        return today(*args, **new_options)

    # These are for the advice, such as `reshape(newshape=...)` and `reshape(shape=...)`.
    old_arguments = ", ".join(f"{keyword}=..." for keyword in keywords)
    new_arguments = ", ".join(f"{keyword}=..." for keyword in keywords.values() if keyword)
    _add_fallback(owner, name, f"{name}({old_arguments})", f"{name}({new_arguments})", with_new_keywords)


def _restore_calls() -> None:
    """Add a fallback to each of NumPy's functions that used to accept more kinds of argument than it does today."""
    # The arguments: the module, the function's name, an old call, the same call as written today, and the fallback.
    _add_fallback(np, "array", "np.array(a, copy=False)", "np.asarray(a)", _copy_if_needed)
    _add_fallback(np, "sum", "np.sum(x for x in xs)", "sum(x for x in xs)", _sum_of_generator)
    for name in ("nonzero", "where"):
        _add_fallback(
            np, name, f"np.{name}(1)", f"np.{name}(np.atleast_1d(1))", lambda today, a: today(np.atleast_1d(a))
        )
    _add_fallback(np, "arange", "np.arange(array)", "np.arange(array.item())", _arange_of_arrays)
    _add_fallback(np, "cross", "np.cross(a, b)", "a[0] * b[1] - a[1] * b[0]", _cross_in_the_plane)
    _add_fallback(
        np.linalg, "solve", "solve(matrices, vectors)", "solve(matrices, vectors[..., None])[..., 0]", _solve_stacked
    )
    _add_fallback(np.linalg, "cholesky", "cholesky(a=A)", "cholesky(A)", lambda today, a: today(a))
    _add_fallback(np.linalg, "qr", "qr(A, 'full')", "qr(A, 'reduced')", _qr_with_old_mode)


def _copy_if_needed(today: Any, *args: Any, copy: bool, **options: Any) -> Any:
    """Call `np.array` with the old meaning of `copy=False`, "only if needed", which is `copy=None` today."""
    return today(*args, copy=copy or None, **options)


def _sum_of_generator(today: Any, values: Any) -> Any:
    """Add up a generator with Python's own `sum`, as `np.sum` used to. `np.sum` refuses anything else again."""
    return sum(values) if isinstance(values, types.GeneratorType) else today(values)


def _arange_of_arrays(today: Any, *bounds: Any, **options: Any) -> Any:
    """Call `np.arange` with each array of one entry replaced by that entry."""
    return today(*(np.asarray(bound).item() for bound in bounds), **options)


def _cross_in_the_plane(today: Any, a: Any, b: Any) -> Any:
    """Return the cross product of two vectors in the plane, `a[0] * b[1] - a[1] * b[0]`, as `np.cross` used to.

    Today's `np.cross` needs three entries. So each vector gets a z of 0, and the z of their product is returned.
    """
    return today(_with_zero_appended(a), _with_zero_appended(b))[..., 2]


def _with_zero_appended(vectors: Any) -> Any:
    """Return a vector, or each of a stack of vectors, with one more entry that is 0."""
    one_zero_each = np.zeros_like(vectors)[..., :1]
    return np.concatenate([vectors, one_zero_each], axis=-1)


def _solve_stacked(today: Any, a: Any, b: Any) -> Any:
    """Solve a stack of matrices `a` for a stack of vectors `b`, which today's `solve` wants as columns."""
    if a.ndim > MATRIX_NDIM:
        return today(a, b[..., None])[..., 0]  # make each vector a column, and each solution a vector again
    return today(a, b)  # a single matrix was refused for another reason, so this fails again


def _qr_with_old_mode(today: Any, a: Any, mode: str) -> Any:
    """Call `qr`, with the old modes "f" and "full" read as "reduced"."""
    return today(a, "reduced" if mode in ("f", "full") else mode)


def _restore_real_eigenvalues() -> None:
    """Make `eig` and `eigvals` return real arrays when no eigenvalue is complex, as they used to."""
    eig = np.linalg.eig
    eigvals = np.linalg.eigvals

    def real_eig(a: Any) -> Any:
        """Return the eigenvalues and the eigenvectors, both as real arrays if all eigenvalues are real."""
        result = eig(a)
        if result.eigenvalues.imag.any():
            return result
        return type(result)(result.eigenvalues.real, result.eigenvectors.real)  # NumPy's named tuple, `EigResult`

    def real_eigvals(a: Any) -> Any:
        """Return the eigenvalues, as a real array if all of them are real."""
        eigenvalues = eigvals(a)
        return eigenvalues if eigenvalues.imag.any() else eigenvalues.real

    vars(np.linalg).update(eig=real_eig, eigvals=real_eigvals)


def _restore_arrays() -> None:
    """Give arrays back their removed methods, and their old conversions to a bool or a number.

    An empty array used to be false. An array with one entry used to pass for a number in `float(array)`,
    `math.sqrt(array)` and `other[0] = array`.
    """
    is_true_today = np.ndarray.__bool__

    def is_true(array: Any) -> bool:
        """Return the truth of an array. An empty one is false, with advice, where today it raises an error."""
        if array.size:
            return is_true_today(array)
        _advise(Advice("refused", "if array", "if array.size"))
        return False

    methods = {
        "__float__": _one_entry_converter(float),
        "__int__": _one_entry_converter(int),
        "__complex__": _one_entry_converter(complex),
        "__bool__": is_true,
        "ptp": _removed_method(
            "ptp", "np.ptp(array)", lambda array, *args, **options: np.ptp(np.asarray(array), *args, **options)
        ),
        "itemset": _removed_method("itemset", "array[index] = value", _itemset),
        "tostring": _removed_method("tostring", "array.tobytes()", np.ndarray.tobytes),
    }
    _set_on_builtin_type(np.ndarray, methods)


def _one_entry_converter(number_type: type) -> Callable[[Any], Any]:
    """Return an array method, such as `__float__` for `float`, that also converts any array with exactly one entry."""
    convert_today = getattr(np.ndarray, f"__{number_type.__name__}__")

    def convert(array: Any) -> Any:
        """Return the only entry as a number, with advice. Any other array is left to today's method."""
        if array.ndim > 0 and array.size == 1:  # a 0-D array needs no advice, since today's NumPy accepts it
            _advise(Advice("one-entry"))
            return number_type(array.item())
        return convert_today(array)

    return convert


def _removed_method(name: str, new_spelling: str, function: Callable[..., Any]) -> Callable[..., Any]:
    """Return a replacement for a removed array method, which advises on the new spelling and then calls `function`."""

    def call(*args: Any, **options: Any) -> Any:
        _advise(Advice("removed", f"array.{name}", new_spelling))
        return function(*args, **options)

    return call


def _itemset(array: Any, *position_and_value: Any) -> None:
    """Set one entry of the array, as the removed `array.itemset(*position, value)` did.

    The position is an index for each axis, a tuple of those, or one index into the flattened array. With no position,
    the first entry is set.
    """
    *position, value = position_and_value
    position = position or [0]
    index = position[0] if len(position) == 1 else tuple(position)
    if isinstance(index, tuple):
        array[index] = value
    else:
        array.flat[index] = value


def _restore_float64() -> None:
    """Make `np.float64(array)` return a number when the array has one entry, as it used to.

    This relies on `_restore_arrays`, after which `float(array)` accepts such an array and gives the advice.
    """

    def new(_type: type, value: Any = 0) -> Any:
        """Return a number for a value with one entry, and an array for any other."""
        array = np.asarray(value, dtype=np.float64)
        if array.size == 1:
            return np.asarray(float(array))[()]  # `np.float64(...)` would call this function again
        return array

    _set_on_builtin_type(np.float64, {"__new__": staticmethod(new)})


def _set_on_builtin_type(builtin_type: type, attributes: dict[str, Any]) -> None:
    """Set attributes on a type that is written in C, which Python normally refuses.

    Python refuses only because the bit `IMMUTABLE_TYPE` is set in the type's flags, and `__flags__` is read-only. So
    this searches the type's memory for the value of `__flags__`, and clears the bit there while it sets the attributes.
    """
    bytes_to_search = type.__basicsize__ // 2  # the first half of a type object, which is where its flags are
    word_count = bytes_to_search // ctypes.sizeof(ctypes.c_ulong)
    words = (ctypes.c_ulong * word_count).from_address(id(builtin_type))  # a writable view: an `id` is an address
    flags_index = list(words).index(builtin_type.__flags__)
    words[flags_index] &= ~IMMUTABLE_TYPE
    for name, value in attributes.items():
        setattr(builtin_type, name, value)
    words[flags_index] |= IMMUTABLE_TYPE


def _restore_plots() -> None:
    """Let Matplotlib accept the calls, and have the attributes, that version 3.8 did."""

    def plot_with_one_label(today: Any, *args: Any, label: Any, **options: Any) -> Any:
        """Plot with `str(label)` as the label. Version 3.8 did that when a single line was given a list of labels."""
        return today(*args, label=str(label), **options)

    def legend_by_keywords(today: Any, axes: Axes, *_: Any, **options: Any) -> Any:
        """Make a legend from the keyword arguments alone. Version 3.8 ignored positional ones that came with them."""
        return today(axes, **options)

    def plot_date(axes: Axes, x: Any, y: Any, fmt: str = "o", **options: Any) -> Any:
        """Stand in for the removed `plot_date`: advise `plot`, and call that without the options about dates."""
        _advise(Advice("removed", "plot_date", "plot"))
        plot_options = {key: value for key, value in options.items() if key not in ("tz", "xdate", "ydate")}
        return axes.plot(x, y, fmt, **plot_options)

    def legend_handles(legend: Legend) -> Any:
        """Return the legend's handles for the removed attribute `legendHandles`, with advice on its new name."""
        _advise(Advice("removed", "legendHandles", "legend_handles"))
        return legend.legend_handles

    # The arguments: the class, the method's name, an old call, the same call as written today, and the fallback.
    _add_fallback(Axes, "plot", "plot(x, y, label=['a', 'b'])", "plot(x, y, label='a')", plot_with_one_label)
    _add_fallback(Axes, "legend", "legend(lines, labels=names)", "legend(lines, names)", legend_by_keywords)
    for name in ("set_xdata", "set_ydata"):
        _add_fallback(Line2D, name, f"{name}(1)", f"{name}([1])", lambda today, line, value: today(line, [value]))
    setattr(Legend, "legendHandles", property(legend_handles))  # noqa: B010
    setattr(Axes, "plot_date", plot_date)  # noqa: B010
    vars(plt)["plot_date"] = lambda *args, **options: plot_date(plt.gca(), *args, **options)

"""What a student's plot may ask of their own computer. None of it bears on the mark, so here it does nothing."""

import contextlib
from typing import Any
from unittest import mock

import matplotlib
import matplotlib.pyplot as plt
import matplotlib.style
from matplotlib.backend_bases import FigureManagerBase
from matplotlib.figure import Figure
from matplotlib.mathtext import MathTextParser
from matplotlib.text import Text

REAL_SAVEFIG = Figure.savefig  # kept for whole notebooks, which do save their figures


def nothing(*_: Any, **__: Any) -> None:
    """Stand in for a function that is to have no effect."""


def ignore_settings() -> None:
    """Patch Matplotlib so that it ignores saving, windows and their back ends, LaTeX, and styles that we lack."""
    # The originals, for the replacements to call.
    use_style = matplotlib.style.use
    parse_formula = MathTextParser.parse
    set_usetex = Text.set_usetex

    def any_style(style: Any) -> None:
        """Use the style, or do nothing if this machine does not have it."""
        with contextlib.suppress(OSError):
            use_style(style)

    def any_formula(parser: Any, text: str, *args: Any, **options: Any) -> Any:
        """Parse the formula, or a plain `x` in its place if Matplotlib cannot."""
        try:
            return parse_formula(parser, text, *args, **options)
        except ValueError:  # the formula may need a real LaTeX, which we do not use
            return parse_formula(parser, "$x$", *args, **options)

    replacements: list[tuple[Any, str, Any]] = [
        (Figure, "savefig", nothing),
        (Figure, "waitforbuttonpress", nothing),
        (FigureManagerBase, "window", mock.Mock()),
        (FigureManagerBase, "show", nothing),
        (matplotlib, "use", nothing),
        (plt, "switch_backend", nothing),
        (plt, "pause", nothing),
        (matplotlib.style, "use", any_style),
        (matplotlib.style, "context", lambda *_, **__: contextlib.nullcontext()),
        (MathTextParser, "parse", any_formula),
        (Text, "set_usetex", lambda text, _: set_usetex(text, usetex=False)),
    ]
    for owner, name, replacement in replacements:
        setattr(owner, name, replacement)
    # Matplotlib stores what a setting's validator returns. So whatever is assigned, these two stay False and "agg".
    matplotlib.rcParams.validate["text.usetex"] = lambda _: False
    matplotlib.rcParams.validate["backend"] = lambda _: "agg"

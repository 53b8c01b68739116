"""Describes what an Axes shows, however it was drawn."""

from collections.abc import Callable, Iterator
from types import SimpleNamespace
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PathCollection
from matplotlib.colors import to_rgba
from matplotlib.lines import AxLine, Line2D
from matplotlib.patches import Ellipse

NOTHING = ("None", "none", "", " ", None)
MAX_POINTS = 2000
Point = tuple[float, float]


def describe(axes: Axes, new_figure: bool, as_text: Callable[[object], str] = str) -> SimpleNamespace:
    """With the fields of the sandbox's `Drawing`."""
    shown = [artist for artist in axes.get_children() if artist.get_visible() and _opaque(artist)]
    figure: Any = axes.figure
    legends = [legend for legend in (axes.get_legend(), *figure.legends) if legend and legend.get_visible()]
    return SimpleNamespace(
        markers=[point for artist in shown for point in _markers(artist, axes)],
        strokes=[stroke for artist in shown for stroke in _strokes(artist, axes)],
        xlabel=as_text(
            "".join(a.get_xlabel() for a in axes.get_shared_x_axes().get_siblings(axes)) or figure.get_supxlabel()
        ),
        ylabel=as_text(
            "".join(a.get_ylabel() for a in axes.get_shared_y_axes().get_siblings(axes)) or figure.get_supylabel()
        ),
        legend=[as_text(text.get_text()) for legend in legends for text in legend.get_texts()],
        xlim=_points([axes.get_xlim()])[0],
        ylim=_points([axes.get_ylim()])[0],
        new_figure=new_figure,
    )


def _opaque(artist: Artist) -> bool:
    return artist.get_alpha() is None or bool(np.any(artist.get_alpha()))


def _points(xy: Any) -> list[Point]:
    pairs: Any = np.ma.filled(np.ma.asarray(xy, dtype=float), np.nan).reshape(-1, 2)
    return list(map(tuple, pairs.tolist()))


def _markers(artist: Artist, axes: Axes) -> list[Point]:
    if isinstance(artist, PathCollection) and np.any(artist.get_sizes()):
        return _points(artist.get_offsets())[:MAX_POINTS]
    if isinstance(artist, Line2D) and artist.get_marker() not in NOTHING and artist.get_markersize():
        return _points(artist.get_xydata())[:MAX_POINTS]
    if isinstance(artist, Ellipse) and artist.get_data_transform() == axes.transData:
        return _points([artist.get_center()])
    return []


def _strokes(artist: Artist, axes: Axes) -> Iterator[SimpleNamespace]:
    if isinstance(artist, LineCollection):
        yield from (SimpleNamespace(points=_thinned(segment), endless=False) for segment in artist.get_segments())
    elif not isinstance(artist, Line2D) or not _inked(artist):
        return
    elif isinstance(artist, AxLine):
        first, second = np.array(artist.get_xy1()), artist.get_xy2()
        step = np.ptp(axes.get_xlim()) * np.array([1, artist.get_slope() or 0])
        yield SimpleNamespace(points=_points([first, first + step if second is None else second]), endless=True)
    elif artist.get_transform() == axes.transData and artist.get_drawstyle() == "default":
        yield SimpleNamespace(points=_thinned(artist.get_xydata()), endless=False)


def _inked(line: Line2D) -> bool:
    return line.get_linestyle() not in NOTHING and line.get_linewidth() > 0 and to_rgba(line.get_color())[3] > 0


def _thinned(xy: Any) -> list[Point]:
    """Keep a line through a very fine grid small enough to send. Its ends stay."""
    if len(xy) > MAX_POINTS:
        xy = xy[np.unique([*range(0, len(xy), len(xy) // MAX_POINTS), *np.argsort(xy[:, 0])[[0, -1]]])]
    return _points(xy)

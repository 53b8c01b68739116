"""Describes what a Matplotlib Axes shows, as plain data, whichever functions drew it.

A marker is a point that is drawn as a dot or the like. A stroke is a drawn line, given by its points in order.
"""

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

BLANK_STYLES = ("None", "none", "", " ", None)  # Matplotlib's ways to ask for no marker, or for no line
MAX_POINTS = 2000  # an artist with more is cut short or thinned, so that the description stays small enough to send
Point = tuple[float, float]


def describe(axes: Axes, new_figure: bool, as_text: Callable[[object], str] = str) -> SimpleNamespace:
    """Return what is visible in the Axes, under the same field names as the sandbox's `Drawing`.

    `new_figure` says whether the student's call made the figure. `as_text` is applied to each label, and may shorten
    it. The label of a shared axis or of the whole figure counts as this Axes' own, and so does the figure's legend.
    """
    artists = [artist for artist in axes.get_children() if _is_visible(artist)]
    figure: Any = axes.figure
    legends = [legend for legend in (axes.get_legend(), *figure.legends) if legend and legend.get_visible()]
    # The siblings are all the Axes that share this axis, including this one.
    xlabel = "".join(sibling.get_xlabel() for sibling in axes.get_shared_x_axes().get_siblings(axes))
    ylabel = "".join(sibling.get_ylabel() for sibling in axes.get_shared_y_axes().get_siblings(axes))
    xlim, ylim = _as_points([axes.get_xlim(), axes.get_ylim()])  # this makes each a pair of plain floats
    return SimpleNamespace(
        markers=[point for artist in artists for point in _markers(artist, axes)],
        strokes=[stroke for artist in artists for stroke in _strokes(artist, axes)],
        xlabel=as_text(xlabel or figure.get_supxlabel()),
        ylabel=as_text(ylabel or figure.get_supylabel()),
        legend=[as_text(text.get_text()) for legend in legends for text in legend.get_texts()],
        xlim=xlim,
        ylim=ylim,
        new_figure=new_figure,
    )


def _is_visible(artist: Artist) -> bool:
    """Tell whether the artist is neither hidden nor wholly transparent."""
    alpha = artist.get_alpha()  # None if it was never set, or else one opacity or an array of them
    return artist.get_visible() and (alpha is None or bool(np.any(alpha)))


def _as_points(xy: Any) -> list[Point]:
    """Return coordinates as a list of (x, y) pairs of floats, with nan for each that is masked."""
    masked: Any = np.ma.asarray(xy, dtype=float)
    pairs = masked.filled(np.nan).reshape(-1, 2)
    return list(map(tuple, pairs.tolist()))


def _markers(artist: Artist, axes: Axes) -> list[Point]:
    """Return the points that the artist marks: those of a `scatter`, of a `plot` with markers, or a circle's centre.

    There are none if all its markers have the size 0, or if the circle is not placed in the data's coordinates.
    """
    if isinstance(artist, PathCollection) and np.any(artist.get_sizes()):  # from `scatter`
        return _as_points(artist.get_offsets())[:MAX_POINTS]
    if isinstance(artist, Line2D) and artist.get_marker() not in BLANK_STYLES and artist.get_markersize():
        return _as_points(artist.get_xydata())[:MAX_POINTS]
    if isinstance(artist, Ellipse) and artist.get_data_transform() == axes.transData:
        return _as_points([artist.get_center()])
    return []


def _strokes(artist: Artist, axes: Axes) -> Iterator[SimpleNamespace]:
    """Yield the lines that the artist draws. An `endless` one, from `axline`, runs on beyond its two points.

    An ordinary line, from `plot`, is left out if it is drawn as steps, or is not in the data's coordinates.
    """
    if isinstance(artist, LineCollection):  # several lines in one artist, as from `hlines`
        for segment in artist.get_segments():
            yield SimpleNamespace(points=_thinned(segment), endless=False)
    if not isinstance(artist, Line2D) or not _has_visible_line(artist):
        return
    if isinstance(artist, AxLine):
        first = np.array(artist.get_xy1())
        second: Any = artist.get_xy2()
        if second is None:  # it was given by a point and a slope, so take the point that lies one width further right
            width = np.ptp(axes.get_xlim())
            second = first + width * np.array([1, artist.get_slope() or 0])  # `or 0` is only for the type checker
        yield SimpleNamespace(points=_as_points([first, second]), endless=True)
    elif artist.get_transform() == axes.transData and artist.get_drawstyle() == "default":
        yield SimpleNamespace(points=_thinned(artist.get_xydata()), endless=False)


def _has_visible_line(line: Line2D) -> bool:
    """Tell whether a line is drawn between the points: one with a style, a width, and a colour that is not clear."""
    if line.get_linestyle() in BLANK_STYLES:
        return False
    *_, opacity = to_rgba(line.get_color())
    return line.get_linewidth() > 0 and opacity > 0


def _thinned(xy: Any) -> list[Point]:
    """Return a line's points. Of very many, keep an evenly spaced sample, with the leftmost and the rightmost."""
    if len(xy) > MAX_POINTS:
        evenly_spaced = range(0, len(xy), len(xy) // MAX_POINTS)  # from `MAX_POINTS` indices to twice as many
        left_to_right = np.argsort(xy[:, 0])
        xy = xy[np.unique([*evenly_spaced, left_to_right[0], left_to_right[-1]])]  # `unique` also restores the order
    return _as_points(xy)

"""Rows drawn by class: points, densities and a matrix of pairs."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.cbook import boxplot_stats
from matplotlib.figure import Figure

from rstack.core.arrays import Floats, Ints
from rstack.core.limits import check_limit
from rstack.plots.style import INK, MOST_PANELS, colour, key, line_style, marker, panels, wrapped

_MOST_VECTOR_POINTS = 5000  # more would make a PDF slow to open
_CURVE_POINTS = 256


def point_size(rows: int) -> float:
    return float(np.clip(300 / np.sqrt(max(rows, 1)), 3, 22))


def draw_points(ax: Axes, points: Floats, codes: Ints, **look: Any) -> None:
    """Each class in its colour and marker. `look` overrides the arguments of `scatter`."""
    for code in np.unique(codes).tolist():
        usual: dict[str, Any] = {
            "s": point_size(len(points)),
            "marker": marker(code),
            "facecolors": colour(code),
            "edgecolors": "none",
            "alpha": 0.8,
            "rasterized": len(points) > _MOST_VECTOR_POINTS,
        }
        ax.scatter(points[codes == code, 0], points[codes == code, 1], **(usual | look))


def draw_densities(ax: Axes, values: Floats, codes: Ints) -> None:
    """A kernel estimate for each class; a vertical line for one whose values are all equal."""
    from scipy.stats import gaussian_kde

    for code in np.unique(codes).tolist():
        own = values[(codes == code) & np.isfinite(values)]
        look = {"color": colour(code), "linestyle": line_style(code)}
        if len(own) and np.ptp(own) == 0:
            ax.axvline(own[0], **look)
        elif len(own):
            estimate = gaussian_kde(own)
            margin = 3 * estimate.factor * own.std(ddof=1)
            grid = np.linspace(own.min() - margin, own.max() + margin, _CURVE_POINTS)
            density = estimate(grid)
            ax.plot(grid, density, **look)
            ax.fill_between(grid, density, color=colour(code), alpha=0.12, linewidth=0)
    ax.set_ylim(bottom=0)


def draw_box(ax: Axes, values: Floats, row: int, fill: str) -> None:
    """Drawn by hand, because matplotlib renamed the argument that lays its own boxes flat."""
    if not len(known := values[np.isfinite(values)]):
        return
    box = boxplot_stats(known)[0]
    ax.hlines(row, box["whislo"], box["whishi"], color=INK, linewidth=1, zorder=1)
    ax.barh(row, box["iqr"], 0.6, box["q1"], color=fill, edgecolor=INK, linewidth=0.8, zorder=2)
    ax.plot(box["med"], row, "o", color="white", markeredgecolor=INK, markersize=5, zorder=3)
    ax.plot(box["fliers"], np.full(len(box["fliers"]), row), ".", color=INK, markersize=4)
    ax.use_sticky_edges = False


def density_keys(count: int) -> list[Artist]:
    return [key(color=colour(code), linestyle=line_style(code)) for code in range(count)]


def pair_panels(names: Sequence[str], ax: Axes | None) -> tuple[Figure, dict[tuple[int, int], Axes]]:
    """The lower triangle of a scatter-plot matrix, labelled at its edges, by (x column, y column)."""
    side = len(names) - 1
    check_limit("The number of panels", side * side, MOST_PANELS, "Plot fewer columns at a time.")
    size = (6.0, 4.4) if side == 1 else (2.3, 2.1)
    figure, axes = panels(side * side, side, size, ax=ax, sharex="col", sharey="row")
    kept = {}
    for position, panel in enumerate(axes):
        row, column = divmod(position, side)
        if column > row:
            panel.remove()
            continue
        kept[column, row + 1] = panel
        if row == side - 1:
            panel.set_xlabel(wrapped(names[column], 22))
        if column == 0:
            panel.set_ylabel(wrapped(names[row + 1], 22))
        panel.locator_params(nbins=4 if side > 1 else 8)
    return figure, kept

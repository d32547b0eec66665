"""The plot of `varImp`."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from rstack.judging.importance import VariableImportance
from rstack.plots.style import (
    FAINT,
    class_keys,
    colour,
    literal,
    marker,
    name_rows,
    panel,
    side_legend,
    wrapped,
)

MOST_ROWS_BY_DEFAULT = 40


def plot_importance(found: VariableImportance, top: int | None, ax: Axes | None) -> Figure:
    table = found.ranked(MOST_ROWS_BY_DEFAULT if top is None else top)
    rows, columns = table.shape
    figure, ax = panel(ax, size=(6.0, 1.1 + rows * (0.18 + 0.08 * min(columns, 6))))
    for position, (_, scores) in enumerate(table.items()):
        heights = np.arange(rows) + 0.7 * ((position + 0.5) / columns - 0.5)
        ax.hlines(heights, 0, scores.fillna(0), color=colour(position), linewidth=1)
        ax.plot(scores, heights, marker(position), color=colour(position), markersize=5)
    name_rows(ax, [wrapped(name, 40, 1) for name in table.index])
    ax.grid(axis="x", color=FAINT)
    cut = f", top {rows} of {len(found.importance)}" if rows < len(found.importance) else ""
    ax.set_xlabel(literal(f"Importance ({found.model}){cut}"))
    if columns > 1:
        side_legend([ax], class_keys(columns), table.columns)
    return figure

"""Models compared over their resamples: box plots, means with intervals, and paired differences."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from rstack.core.arguments import check_choice
from rstack.judging.differences import Differences
from rstack.judging.inference import t_tests
from rstack.judging.resamples import Names, Resamples, chosen
from rstack.plots.style import FAINT, INK, colour, literal, panels, wrapped

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

DOT_LEVEL = 0.95


def plot_resamples(resamples: Resamples, kind: str, metric: Names, ax: "Axes | None") -> "Figure":
    """Models are in order of their mean on the first metric shown, the largest on top."""
    check_choice("kind", kind, ("box", "dot"))
    metrics = _shown(metric, resamples.metrics, ax)
    models = resamples.scores(metrics[0]).mean().sort_values(ascending=False, kind="stable").index.tolist()
    figure, axes = _panels(len(metrics), models, ax)
    for name, panel in zip(metrics, axes, strict=True):
        scores = resamples.scores(name)[models]
        if kind == "box":
            _boxes(panel, scores)
        else:
            _intervals(panel, t_tests(scores, DOT_LEVEL))
        panel.set_xlabel(literal(name if kind == "box" else f"{name}, with {DOT_LEVEL:.0%} interval"))
    return figure


def plot_differences(differences: Differences, metric: Names, ax: "Axes | None") -> "Figure":
    metrics = _shown(metric, differences.metric, ax)
    figure, axes = _panels(len(metrics), [f"{a} − {b}" for a, b in differences.pairs], ax)
    for name, panel in zip(metrics, axes, strict=True):
        panel.axvline(0, color=INK, linewidth=0.8, linestyle="--")
        _intervals(panel, differences.statistics[name])
        panel.set_xlabel(literal(f"Difference in {name},\nwith {100 * differences.confLevel:.3g}% interval"))
    return figure


def _shown(metric: Names, known: Sequence[str], ax: "Axes | None") -> list[str]:
    return list(known[:1]) if metric is None and ax is not None else chosen("metric", metric, known)


def _panels(count: int, rows: Sequence[str], ax: "Axes | None") -> tuple["Figure", list["Axes"]]:
    size = (5.2 if count == 1 else 3.4, 1.2 + 0.38 * len(rows))
    figure, axes = panels(count, size=size, ax=ax, sharey=True)
    for panel in axes:
        panel.set_yticks(range(len(rows)), [wrapped(row, 30, 2) for row in rows])
        panel.set_ylim(len(rows) - 0.5, -0.5)
        panel.grid(axis="x", color=FAINT)
        panel.locator_params(axis="x", nbins=5)
    return figure, axes


def _boxes(ax: "Axes", scores: pd.DataFrame) -> None:
    """Drawn by hand, because matplotlib renamed the argument that lays its own boxes flat."""
    for row, (_, column) in enumerate(scores.items()):
        values = column.dropna().to_numpy()
        if not len(values):
            continue
        lower, median, upper = np.quantile(values, [0.25, 0.5, 0.75])
        reach = 1.5 * (upper - lower)
        near = (values >= lower - reach) & (values <= upper + reach)
        ax.plot([values[near].min(), values[near].max()], [row, row], color=INK, linewidth=1, zorder=1)
        ax.barh(row, upper - lower, 0.55, lower, color=FAINT, edgecolor=INK, linewidth=1, zorder=2)
        ax.vlines(median, row - 0.275, row + 0.275, color=colour(0), linewidth=2.5, zorder=3)
        ax.plot(values[~near], np.full(np.sum(~near), row), "o", color=INK, fillstyle="none", markersize=4)
    ax.use_sticky_edges = False


def _intervals(ax: "Axes", tests: pd.DataFrame) -> None:
    margins = (tests["upper"] - tests["estimate"]).fillna(0)
    ax.errorbar(tests["estimate"], range(len(tests)), xerr=margins, fmt="o", color=colour(0), capsize=3)

"""Models compared over their resamples: box plots, means with intervals, and paired differences."""

from collections.abc import Sequence

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from rstack.core.arguments import check_choice
from rstack.judging.differences import Differences
from rstack.judging.inference import t_tests
from rstack.judging.resamples import Names, Resamples, chosen
from rstack.plots.marks import draw_box
from rstack.plots.style import FAINT, INK, colour, literal, name_rows, panels, wrapped

DOT_LEVEL = 0.95


def plot_resamples(resamples: Resamples, kind: str, metric: Names, ax: Axes | None) -> Figure:
    """Models are in order of their mean on the first metric shown, the largest on top."""
    check_choice("kind", kind, ("box", "dot"))
    metrics = _shown(metric, resamples.metrics, ax)
    models = resamples.scores(metrics[0]).mean().sort_values(ascending=False, kind="stable").index.tolist()
    figure, axes = _panels(len(metrics), models, ax)
    for name, panel in zip(metrics, axes, strict=True):
        scores = resamples.scores(name)[models]
        if kind == "box":
            for row, values in enumerate(scores.to_numpy().T):
                draw_box(panel, values, row, colour(0))
        else:
            _intervals(panel, t_tests(scores, DOT_LEVEL))
        panel.set_xlabel(literal(name if kind == "box" else f"{name}, with {DOT_LEVEL:.0%} interval"))
    return figure


def plot_differences(differences: Differences, metric: Names, ax: Axes | None) -> Figure:
    metrics = _shown(metric, differences.metric, ax)
    figure, axes = _panels(len(metrics), [f"{a} − {b}" for a, b in differences.pairs], ax)
    for name, panel in zip(metrics, axes, strict=True):
        panel.axvline(0, color=INK, linewidth=0.8, linestyle="--")
        _intervals(panel, differences.statistics[name])
        panel.set_xlabel(literal(f"Difference in {name},\nwith {100 * differences.confLevel:.3g}% interval"))
    return figure


def _shown(metric: Names, known: Sequence[str], ax: Axes | None) -> list[str]:
    return list(known[:1]) if metric is None and ax is not None else chosen("metric", metric, known)


def _panels(count: int, rows: Sequence[str], ax: Axes | None) -> tuple[Figure, list[Axes]]:
    size = (5.2 if count == 1 else 3.4, 1.2 + 0.38 * len(rows))
    figure, axes = panels(count, size=size, ax=ax, sharey=True)
    for panel in axes:
        name_rows(panel, [wrapped(row, 30, 2) for row in rows])
        panel.grid(axis="x", color=FAINT)
        panel.locator_params(axis="x", nbins=5)
    return figure, axes


def _intervals(ax: Axes, tests: pd.DataFrame) -> None:
    margins = (tests["upper"] - tests["estimate"]).fillna(0)
    ax.errorbar(tests["estimate"], range(len(tests)), xerr=margins, fmt="o", color=colour(0), capsize=3)

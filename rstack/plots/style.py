"""The look that all plots share. Nothing here changes matplotlib's global settings."""

import math
import textwrap
from collections.abc import Iterable, Sequence
from typing import Any

from matplotlib import pyplot
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from rstack.core.limits import check_limit
from rstack.errors import InputError

# Okabe and Ito's colours without their vermilion, since red is kept for errors, and two of Paul Tol's.
PALETTE = ("#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#332288", "#999933", "#555555")
# The counts of colours and markers are coprime, so 88 classes pass before a pair repeats.
MARKERS = ("o", "^", "s", "D", "v", "P", "X", "<", ">", "p", "h")
LINES = ("-", "--", "-.", ":", (0, (5, 1, 1, 1, 1, 1)))
RED = "#D7191C"
INK = "#222222"
FAINT = "#E3E3E3"
MOST_PANELS = 400
LEGEND_ROWS = 18
_OURS = "rstack"


def colour(position: int) -> str:
    return PALETTE[position % len(PALETTE)]


def marker(position: int) -> str:
    return MARKERS[position % len(MARKERS)]


def line_style(position: int) -> Any:
    return LINES[position % len(LINES)]


def literal(text: object) -> str:
    """A user's text, with the dollar signs that would open mathtext escaped."""
    return str(text).replace("$", r"\$")


def wrapped(text: object, width: int = 30, lines: int = 3) -> str:
    """`literal` text folded to `width`. Past `lines` it loses its middle: names often differ at the end."""
    parts = textwrap.wrap(str(text), width)
    if len(parts) > lines:
        parts = [*parts[: lines - 1], "…" + str(text)[1 - width :]]
    return literal("\n".join(parts))


def panel(ax: Axes | None = None, size: tuple[float, float] = (6.4, 4.4)) -> tuple[Figure, Axes]:
    """The caller's axes as they are, or a new figure of `size` inches with one panel."""
    if ax is None:
        figure, (only,) = panels(1, size=size)
        return figure, only
    if not isinstance(ax, Axes):
        raise InputError(f"ax must be one matplotlib Axes, not a {type(ax).__name__}.")
    return ax.figure.figure, ax


def panels(
    count: int,
    columns: int | None = None,
    size: tuple[float, float] = (3.4, 3.0),
    *,
    ax: Axes | None = None,
    **shared: Any,
) -> tuple[Figure, list[Axes]]:
    """`count` panels of `size` inches each, row by row; `shared` takes `sharex` and `sharey`.

    The caller's `ax` serves where there is one panel, and is refused otherwise.
    """
    if ax is not None:
        if count != 1:
            raise InputError(f"ax holds one panel, and this plot has {count}. Leave ax out.")
        figure, ax = panel(ax)
        return figure, [ax]
    check_limit("The number of panels", count, MOST_PANELS, "Plot fewer columns or values at a time.")
    columns = columns or (count if count <= 3 else math.ceil(math.sqrt(count)))
    rows = math.ceil(count / columns)
    inches = (size[0] * columns, size[1] * rows)
    figure, grid = pyplot.subplots(
        rows, columns, figsize=inches, layout="constrained", squeeze=False, **shared
    )
    figure.set_gid(_OURS)
    axes = list(grid.flat)
    for spare in axes[count:]:
        spare.remove()
    for last_in_column in axes[max(count - columns, 0) : count]:
        last_in_column.tick_params(labelbottom=True)
    for kept in axes[:count]:
        kept.spines[["top", "right"]].set_visible(False)
        kept.set_axisbelow(True)
    return figure, axes[:count]


def name_rows(ax: Axes, labels: Sequence[str]) -> None:
    """Rows 0, 1, ... run down from the top."""
    ax.set_yticks(range(len(labels)), labels)
    ax.set_ylim(len(labels) - 0.5, -0.5)


def starts_a_row(ax: Axes) -> bool:
    place = ax.get_subplotspec()
    return place is None or place.is_first_col()


def key(**look: Any) -> Artist:
    """A legend's sample: a marker, or a line if `linestyle` is given."""
    return Line2D([], [], **{"linestyle": "none", **look})


def class_keys(count: int) -> list[Artist]:
    return [key(color=colour(position), marker=marker(position)) for position in range(count)]


def side_legend(
    axes: Sequence[Axes], keys: Sequence[Artist], labels: Iterable[object], title: object = None
) -> None:
    """A legend to the right of the panels, where it covers no data. Our own figures grow to make room."""
    texts = [wrapped(label, 24, 2) for label in labels]
    look: dict[str, Any] = {
        "title": None if title is None else wrapped(title, 20),
        "frameon": False,
        "alignment": "left",
        "ncols": math.ceil(sum(text.count("\n") + 1 for text in texts) / LEGEND_ROWS),
    }
    figure = axes[0].figure.figure
    if len(axes) == 1:
        legend, allowance = (
            axes[0].legend(keys, texts, loc="center left", bbox_to_anchor=(1.01, 0.5), **look),
            1.3,
        )
    else:
        legend, allowance = figure.legend(keys, texts, loc="outside right center", **look), 0.0
    if figure.get_gid() == _OURS:
        needed_width, needed_height = (side / figure.dpi for side in legend.get_window_extent().size)
        width, height = figure.get_size_inches()
        figure.set_size_inches(width + max(needed_width - allowance, 0), max(height, needed_height + 0.8))

"""The charts of a run as one picture, for the HTML page and for notebooks. The only importer of matplotlib."""

import io
import math
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import matplotlib.style
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter, MaxNLocator

from ttslog.events import Floats, Ints
from ttslog.roles import Role
from ttswatch.monitor.snapshot import Snapshot
from ttswatch.output.panels import Panel, marks
from ttswatch.run.phrases import number, plain

WIDTH = 11.0  # inches, as are the heights
_HEADLINE_HEIGHT, _ROW_HEIGHT, _GAP, _MARGIN = 2.9, 1.35, 0.65, 0.35
_COLUMNS = 3
_LONGEST_NAME = 26
_MOST_DOTS = 60
_MOST_MEANS, _FEWEST_PER_MEAN = 250, 8
_MOST_FLAGS = 500
_LARGEST = 1e290  # beyond it, matplotlib's own arithmetic overflows
_FENCE, _EXPLOSION, _SQUEEZE = 2, 50, 2
_COLOURS = {"train": "#1f6fc4", "eval": "#d9730d"}
_RED, _AMBER, _GREY = "#c62828", "#9a6700", "#6b7280"
_MARKS = {
    "checkpoint": ("d", _GREY),
    "restart": (">", "#6f42c1"),
    "best model": ("*", "#1a7f37"),
    "warning": ("s", _AMBER),
    "critical": ("o", _RED),
}
_STYLE: dict[Any, Any] = {
    "text.parse_math": False,  # a metric's name is never a formula
    "font.size": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": "#c4c9d0",
    "axes.grid": True,
    "axes.titlesize": 9.5,
    "axes.titley": 1.0,
    "axes.titlepad": 8,
    "grid.color": "#eceef1",
    "xtick.color": _GREY,
    "ytick.color": _GREY,
    "path.simplify_threshold": 0.5,  # thins a line to the pixel, and keeps each pixel's highest and lowest point
    "legend.borderaxespad": 0,
    "legend.columnspacing": 1,
    "legend.handlelength": 1.2,
    "legend.handletextpad": 0.4,
}


def png(snapshot: Snapshot, shown: Sequence[Panel], dpi: int) -> bytes:
    picture = io.BytesIO()
    with _own_style():
        draw(snapshot, shown).savefig(picture, format="png", dpi=dpi, metadata={"Software": None})
    return picture.getvalue()


def draw(snapshot: Snapshot, shown: Sequence[Panel]) -> Figure:
    """The first panel large, the others in rows under it. pyplot is left alone, since a trainer may be using it."""
    rows = math.ceil((len(shown) - 1) / _COLUMNS)
    heights = [_HEADLINE_HEIGHT, *[_ROW_HEIGHT] * rows]
    height = sum(heights) + rows * _GAP + 2 * _MARGIN
    with _own_style():
        figure = Figure((WIDTH, height))
        grid = figure.add_gridspec(rows + 1, _COLUMNS, height_ratios=heights, left=0.06, right=0.985, wspace=0.24)
        grid.update(top=1 - _MARGIN / height, bottom=_MARGIN / height, hspace=_GAP * len(heights) / sum(heights))
        headline = figure.add_subplot(grid[0, :])
        headline.xaxis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10], integer=True, min_n_ticks=1))
        headline.xaxis.set_major_formatter(lambda step, _: EngFormatter(sep="")(round(step)))
        _draw_panel(headline, shown[0])
        for index, panel in enumerate(shown[1:], _COLUMNS):
            _draw_panel(figure.add_subplot(grid[divmod(index, _COLUMNS)], sharex=headline), panel)
        _draw_marks(headline, snapshot)
        headline.legend(loc="lower right", bbox_to_anchor=(1, 1.01), ncols=9, frameon=False)
    return figure


@contextmanager
def _own_style() -> Iterator[None]:
    """The user's settings could hand log text to LaTeX."""
    with matplotlib.style.context(["default", _STYLE]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph|Matplotlib currently does not support")
        yield


def _draw_panel(axes: Axes, panel: Panel) -> None:
    histories = [series.history() for series in panel.curves]
    low, high = _limits([values for _, values in histories], whole=panel.role is Role.LEARNING_RATE)
    axes.set_ylim(low, high)
    axes.yaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
    axes.yaxis.set_major_formatter(lambda value, _: _tick_label(value, high - low))
    for series, (steps, values) in zip(panel.curves, histories, strict=True):
        clipped = np.where(np.isfinite(values), np.clip(values, low, high), np.nan)
        _draw_curve(axes, steps, clipped, series.split, smooth=panel.role is not Role.LEARNING_RATE)
    if not any(np.isfinite(values).any() for _, values in histories):
        axes.set_yticks([])
    for steps, values in histories:
        finite = np.isfinite(values)
        _flag(axes, steps[finite & (values > high)], 1, "^", _AMBER, "off the chart")
        _flag(axes, steps[finite & (values < low)], 0, "v", _AMBER, "off the chart")
        _flag(axes, steps[~finite], 1, "x", _RED, "NaN or inf")
    name = plain(panel.name)
    name = name if len(name) <= _LONGEST_NAME else f"…{name[-_LONGEST_NAME:]}"
    lasts = (f"{'eval ' * (series.split == 'eval')}{number(series.last, 3)}" for series in panel.curves)
    axes.set_title("   ".join((name, *lasts)), loc="left")


def _limits(curves: list[Floats], whole: bool) -> tuple[float, float]:
    finite = [np.clip(kept, -_LARGEST, _LARGEST) for values in curves if len(kept := values[np.isfinite(values)])]
    everything = [(values.min(), values.max()) for values in finite] or [(0, 1)]
    usual = everything if whole or not finite else [_usual_range(values) for values in finite]
    worth_clipping = np.ptp(everything) > _SQUEEZE * np.ptp(usual)
    low, high = (float(end(usual if worth_clipping else everything)) for end in (np.min, np.max))
    varies = high - low > max(abs(high) * 1e-6, 1 / _LARGEST)
    margin = (high - low) * 0.06 if varies else abs(high) / 10 if abs(high) > 1 / _LARGEST else 1
    return low - margin, high + margin


def _usual_range(values: Floats) -> tuple[float, float]:
    """Without the far outliers, and without the explosion of a run that blew up."""
    bottom, quarter, middle, top = np.quantile(values, [0.05, 0.25, 0.5, 0.95], method="lower")
    for lower in (middle, quarter):
        if 0 < max(lower - bottom, abs(lower) / 2) * _EXPLOSION < top - bottom:
            top = lower
    reach = _FENCE * (top - bottom) or abs(top) or math.inf
    usual = values[(values >= bottom - reach) & (values <= top + reach)]
    return usual.min(), usual.max()


def _tick_label(value: float, span: float) -> str:
    if abs(value) < span * 1e-9:
        return "0"
    digits = 2 + max(0, math.ceil(math.log10(abs(value) / span)))
    return f"{value:,.{max(digits, 6)}g}" if 0.00999 < abs(value) < 1e6 else _scientific(value, digits)


def _scientific(value: float, digits: int) -> str:
    return np.format_float_scientific(value, digits, trim="-", exp_digits=1).replace("+", "").replace(".e", "e")


def _draw_curve(axes: Axes, steps: Ints, values: Floats, split: str, smooth: bool) -> None:
    """Many values are a pale band under their mean. Few get a dot each, so that one alone still shows."""
    look: dict[str, Any] = {"color": _COLOURS[split], "linestyle": "--" if split == "eval" else "-", "label": split}
    finite = np.isfinite(values)
    per_mean = max(_FEWEST_PER_MEAN, len(values) // _MOST_MEANS)
    if not smooth or finite.sum() <= _MOST_DOTS * 2:
        axes.plot(steps, values, linewidth=1.4, marker="." if finite.sum() <= _MOST_DOTS else "", **look)
        return
    # The band joins up across NaN: a value between two would otherwise be invisible, and many gaps cannot be thinned.
    axes.plot(steps[finite], values[finite], linewidth=0.7, color=look["color"], alpha=0.35)
    starts = np.arange(0, len(values), per_mean)
    counts = np.add.reduceat(finite, starts, dtype=np.int64)
    with np.errstate(invalid="ignore"):
        x, y = (np.add.reduceat(np.where(finite, each, 0.0), starts) / counts for each in (steps, values))
    axes.plot(x, y, linewidth=1.5, **look)


def _flag(axes: Axes, steps: Ints, height: float, symbol: str, colour: str, label: str, size: int = 5) -> None:
    """Symbols along an edge of the chart, at most one to a pixel or two."""
    if not len(steps):
        return
    _, firsts = np.unique((steps - steps.min()) // (np.ptp(steps) // _MOST_FLAGS + 1), return_index=True)
    known = label in axes.get_legend_handles_labels()[1]
    place: dict[str, Any] = {"transform": axes.get_xaxis_transform(), "clip_on": False, "zorder": 3}
    heights = np.full(len(firsts), height)
    axes.plot(steps[firsts], heights, symbol, color=colour, markersize=size, label="" if known else label, **place)


def _draw_marks(axes: Axes, snapshot: Snapshot) -> None:
    steps_of = marks(snapshot)
    first, last = axes.get_xlim()
    for kind, (symbol, colour) in _MARKS.items():
        steps = np.array([step for step in steps_of[kind] if first <= step <= last], np.int64)
        _flag(axes, steps, 0, symbol, colour, kind, size=10 if symbol == "*" else 6)
        if kind in ("warning", "critical"):
            axes.vlines(steps, 0, 1, colors=colour, linestyles=":", lw=1, transform=axes.get_xaxis_transform())
    axes.set_xlim(first, last)

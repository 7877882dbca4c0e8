"""Where the cursor lands, and what it reads there. It reads records, never the smoothed line."""

import math

import bottleneck
import numpy as np

from ttslog.events import Floats
from ttswatch.run.phrases import number
from ttswatch.tui import palette
from ttswatch.tui.charts.chart import Chart, Curve, Look
from ttswatch.tui.lines import Line, span

_OUTSTANDING = 10  # median deviations


def logged(chart: Chart) -> list[Curve]:
    return [curve for curve in chart.curves if curve.look is not Look.PLANNED and len(curve.steps)]


def land(chart: Chart, low: float, high: float, direction: int) -> float | None:
    """The place of a record in one column: the one that stands out, if any does, so that a spike can be read.

    From an empty column it goes on in `direction`, or with 0 to the nearest record.
    """
    curves = logged(chart)
    before, after = [], []
    for curve in curves:
        start, end = np.searchsorted(curve.steps, np.ceil(curve.ruler.steps_at(np.array([low, high]))).astype(int))
        if end > start:
            return curve.ruler.place(curve.steps[start + _most_telling(curve.values[start:end])])
        before += [curve.ruler.place(step) for step in curve.steps[max(0, start - 1) : start]]
        after += [curve.ruler.place(step) for step in curve.steps[end : end + 1]]
    onward = after if direction > 0 else before if direction < 0 else []
    return min(onward or before + after, key=lambda place: abs(place - (low + high) / 2), default=None)


def _most_telling(values: Floats) -> int:
    finite = np.isfinite(values)
    if not finite.all():
        return int(finite.argmin())
    with np.errstate(all="ignore"):
        deviations = np.abs(values - bottleneck.median(values))
        if len(values) == 2 or deviations.max() > _OUTSTANDING * bottleneck.median(deviations):
            return int((values if len(values) == 2 else deviations).argmax())
    return len(values) // 2


def readout(chart: Chart, place: float) -> list[Line]:
    """Titles that give each curve's nearest record. One from another step says so, if only by a `~`."""
    name, curves = span(chart.name, palette.STRONG), logged(chart)
    full, short, briefest = [name], [name], [name]
    for curve in curves:
        step = curve.ruler.step_at(place)
        row = _nearest(curve, step)
        named = bool(curve.name) and (len(curves) > 1 or curve.name != "train")
        label = span(f"  {curve.name}" * named, curve.style)
        if row is None:
            full += [label, span(" -", palette.QUIET)]
            continue
        value, elsewhere = float(curve.values[row]), curve.steps[row] != step
        style = palette.PLAIN if math.isfinite(value) else palette.BAD
        where = span(f" at {curve.steps[row]:,}" * bool(elsewhere), palette.QUIET)
        full += [label, span(f" {_exact(value)}", style), where]
        brief = span(f" {'~' * bool(elsewhere)}{number(value)}", style)
        short += [span(label.text[1:] * (curve.name != "train"), curve.style), brief]
        briefest = briefest if len(briefest) > 1 else short[:]
    return [full, short, briefest]


def _nearest(curve: Curve, step: int) -> int | None:
    """None beyond the curve's ends, by more than the gap between its records."""
    steps = curve.steps
    gap = (steps[-1] - steps[0]) / max(1, len(steps) - 1)
    if not steps[0] - gap <= step <= steps[-1] + gap:
        return None
    after = min(int(np.searchsorted(steps, step)), len(steps) - 1)
    return min((max(0, after - 1), after), key=lambda row: abs(steps[row] - step))


def _exact(value: float) -> str:
    if 0 < abs(value) < 0.01:
        return np.format_float_scientific(value, precision=5, trim="-", exp_digits=1)
    return f"{value:.6g}" if math.isfinite(value) else number(value)

"""Limits and round ticks. They move seldom, so that most updates repaint little."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ttswatch.run.phrases import number
from ttswatch.tui.charts.thinning import Buckets

_FENCE = 1.5  # times the bulk's own height
_EXPLOSION = 50


class Axis(NamedTuple):
    low: float
    high: float

    def share(self, value: float) -> float:
        return (value - self.low) / (self.high - self.low)

    def ticks(self, most: int) -> list[float]:
        """As many round values as there is room for, and two if at all possible."""
        for wanted in range(max(1, most), max(1, most) + 4):
            ticks = self.multiples(round_up((self.high - self.low) / wanted))
            if len(ticks) >= 2:
                break
        return ticks

    def multiples(self, unit: float) -> list[float]:
        first, last = math.ceil(self.low / unit - 1e-9), math.floor(self.high / unit + 1e-9)
        return [multiple * unit for multiple in range(first, last + 1)]


def round_up(value: float) -> float:
    """To 1, 2 or 5 times a power of ten."""
    power = 10.0 ** math.floor(math.log10(value))
    return next(power * factor for factor in (1, 2, 5, 10) if power * factor >= value * (1 - 1e-9))


def step_axis(first: float, last: float) -> Axis:
    """With headroom, for the records to come."""
    unit = max(1, round(round_up(max(1, last - first) / 25)))
    return Axis(first // unit * unit, (last // unit + 1) * unit)


def value_axis(curves: Sequence[Buckets], whole: bool, from_zero: bool) -> Axis:
    """Fitted to the bulk of each curve, so that one huge value does not flatten the rest, unless `whole`."""
    ranges = [_extremes(curve) if whole else _bulk(curve) for curve in curves if len(curve.columns)] or [(0.0, 1.0)]
    low, high = min(low for low, _ in ranges), max(high for _, high in ranges)
    if from_zero and low >= 0:
        low, high = 0.0, high * 1.02
    if high - low <= max(abs(high) * 1e-6, 1e-300):
        margin = max(abs(high) / 10, 1e-300) if high else 1.0
        low, high = low if from_zero and not low else low - margin, high + margin
    unit = round_up((high - low) / 20)
    return Axis(math.floor(low / unit + 1e-9) * unit, math.ceil(high / unit - 1e-9) * unit)


def _extremes(curve: Buckets) -> tuple[float, float]:
    return float(curve.low.min()), float(curve.high.max())


def _bulk(curve: Buckets) -> tuple[float, float]:
    lows, highs = np.sort(curve.low), np.sort(curve.high)
    last = len(lows) - 1
    bottom, top = lows[last // 10], highs[last - last // 10]
    for share in (4, 2):  # a run that blew up still shows the part before
        core = highs[last - last // share] - lows[last // share // 2]
        if 0 < core < (top - bottom) / _EXPLOSION:
            bottom, top = lows[last // share // 2], highs[last - last // share]
    reach = _FENCE * (top - bottom)
    if not reach:
        return _extremes(curve)
    return float(lows[lows >= bottom - reach][0]), float(highs[highs <= top + reach][-1])


def step_labels(steps: Sequence[float]) -> list[str]:
    """`20k` where that is short, and `654,320` when zoomed in."""
    short = [_abbreviated(step) for step in steps]
    if any(len(label.partition(".")[2]) > len("25k") for label in short):
        return [f"{step:,.0f}" for step in steps]
    return short


def _abbreviated(step: float) -> str:
    for size, suffix in ((1e9, "G"), (1e6, "M"), (1e3, "k")):
        if step >= size:
            return f"{step / size:.13g}{suffix}"
    return f"{step:.0f}"


def value_labels(ticks: Sequence[float]) -> list[str]:
    """In one notation, with as few digits as tell them apart."""
    largest = max(map(abs, ticks), default=0)
    if len(ticks) > 1 and 0.00999 < largest < 1e4:
        decimals = max(0, -math.floor(math.log10(ticks[1] - ticks[0]) + 1e-6))
        return [f"{tick + 0.0:.{decimals}f}" if tick else "0" for tick in ticks]
    if 1e4 <= largest < 1e12 and min(ticks) >= 0 and all(tick == int(tick) for tick in ticks):
        return step_labels(ticks)
    for digits in range(1, 8):
        labels = [_scientific(tick, digits) for tick in ticks]
        if all(math.isclose(float(label), tick, rel_tol=1e-7) for label, tick in zip(labels, ticks, strict=True)):
            return labels
    return [number(tick) for tick in ticks]


def _scientific(value: float, digits: int) -> str:
    mantissa, exponent = f"{value:.{digits - 1}e}".split("e")
    return f"{float(mantissa):.8g}e{int(exponent)}" if value else "0"

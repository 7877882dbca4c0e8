"""The y axis, linear or logarithmic."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import bottleneck
import numpy as np

from ttslog.events import Floats
from ttswatch.run.phrases import number
from ttswatch.tui.charts.axes import Axis, value_labels
from ttswatch.tui.charts.thinning import Buckets

_EXPONENTS = -300, 300
_DECADES_BELOW_TYPICAL = 2


class Scale(NamedTuple):
    """A log axis that meets zero or a negative value mirrors itself, and is linear within `knee` of zero."""

    name: str = ""
    knee: float = 1.0

    def apply(self, values: Floats) -> Floats:
        if self.name == "symlog":
            values = np.sign(values) * (np.log10(np.abs(values) + self.knee) - math.log10(self.knee))
        return np.log10(values) if self.name == "log" else values

    def buckets(self, buckets: Buckets) -> Buckets:
        low, high, mean = map(self.apply, (buckets.low, buckets.high, buckets.mean))
        return buckets._replace(low=low, high=high, mean=mean)

    def ticks(self, axis: Axis, most: int) -> list[tuple[float, str]]:
        """Each as its height on the axis, and its label."""
        if not self.name:
            ticks = axis.ticks(most)
            return list(zip(ticks, value_labels(ticks), strict=True))
        values = Axis(self._value(axis.low), self._value(axis.high))
        ticks = self._round_values(values, most)
        labels = [number(tick) for tick in ticks]
        if len(ticks) < 2 and values.high - values.low > max(abs(values.high) * 1e-9, 1e-300):
            ticks = [tick for tick in values.ticks(most) if tick > 0 or self.name == "symlog"]
            labels = value_labels(ticks)
        return list(zip(self.apply(np.array(ticks)).tolist(), labels, strict=True))

    def _value(self, height: float) -> float:
        if self.name == "log":
            return _power(height)
        return math.copysign(_power(abs(height) + math.log10(self.knee)) - self.knee, height)

    def _round_values(self, values: Axis, most: int) -> list[float]:
        smallest = values.low if self.name == "log" else self.knee
        largest = max(smallest, *map(abs, values))
        exponents = range(math.floor(math.log10(smallest)), math.floor(math.log10(largest)) + 1)
        ticks: list[float] = []
        for factors in ((1, 2, 5), (1,)):
            sizes = [factor * _power(exponent) for exponent in exponents for factor in factors]
            signed = [*(-size for size in reversed(sizes)), 0.0, *sizes]
            ticks = [tick for tick in signed if values.low <= tick <= values.high]
            if len(ticks) <= most + 1:
                return ticks
        stride = math.ceil(len(ticks) / (most + 1))
        return ticks[ticks.index(0) % stride if 0 in ticks else 0 :: stride]


def log_scale(curves: Sequence[Buckets]) -> Scale:
    values = np.concatenate([ends for curve in curves for ends in (curve.low, curve.high)])
    if not len(values) or values.min() > 0:
        return Scale("log")
    sizes = np.abs(values[values != 0])
    if not len(sizes):
        return Scale("symlog")
    exponents = np.log10(sizes)
    return Scale(
        "symlog", _power(math.floor(max(exponents.min(), bottleneck.median(exponents) - _DECADES_BELOW_TYPICAL)))
    )


def _power(exponent: float) -> float:
    return math.pow(10, max(_EXPONENTS[0], min(exponent, _EXPONENTS[1])))

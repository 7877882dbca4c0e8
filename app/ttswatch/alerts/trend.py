"""Whether a loss is still falling."""

from enum import Enum
from functools import lru_cache
from typing import NamedTuple

import bottleneck
import numpy as np

from ttswatch.run.series import Series

_FEWEST = {"train": 8, "eval": 3}
_RECENT_SHARE = 8  # "lately" is the last two eighths of the records
_MOST_SAMPLED = 2000
_DEVIATIONS = 2.5
_SMALLEST_CHANGE = 0.005  # of the level


class Trend(Enum):
    FALLING = "falling"
    FLAT = "flat"
    RISING = "rising"


class Finding(NamedTuple):
    trend: Trend
    earlier: float
    recent: float
    best: float
    best_step: int
    recent_best: bool  # too few values follow the best to speak of "since"


@lru_cache(2)
def trend_of(series: Series) -> Finding | None:
    """Compares the medians of the last two stretches, against their own scatter. None with too few values."""
    steps, values, _ = series.track
    if not np.isfinite(values).all():
        steps, values = steps[np.isfinite(values)], values[np.isfinite(values)]
    if len(values) < _FEWEST[series.split]:
        return None
    length = max(len(values) // _RECENT_SHARE, min(len(values) // 3, 3 if series.split == "eval" else 25))
    stride = 1 + length // _MOST_SAMPLED
    both = values[-2 * length :]
    with np.errstate(all="ignore"):
        earlier, recent = float(bottleneck.median(both[:length:stride])), float(bottleneck.median(both[length::stride]))
        bends = np.diff(values[-max(2 * length, 8) :][-_MOST_SAMPLED:], 2)  # blind to a steady slope
        scatter = 0.6 * float(bottleneck.median(np.abs(bends))) if len(bends) > 3 else 0.0
    margin = max(_DEVIATIONS * scatter * (3.14 * stride / length) ** 0.5, _SMALLEST_CHANGE * abs(recent))
    best = int(values.argmin())
    if recent < earlier - margin:
        trend = Trend.FALLING
    elif recent > earlier + margin or (series.split == "eval" and recent > values[best] + 3 * scatter + 4 * margin):
        trend = Trend.RISING
    else:
        trend = Trend.FLAT
    return Finding(trend, earlier, recent, float(values[best]), int(steps[best]), best >= len(values) - 2)

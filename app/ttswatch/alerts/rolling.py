"""Statistics of the values up to and including each one. They give the same bits wherever a batch starts."""

from collections.abc import Callable

import bottleneck
import numpy as np

from ttslog.events import Floats

_MEDIAN_STEP_TO_DEVIATION = 1.0483  # for normal noise: 1.4826 / sqrt(2)


def _rolling(function: Callable[..., Floats]) -> Callable[..., Floats]:
    def rolling(values: Floats, window: int, fewest: int | None = None) -> Floats:
        """NaN until there are `fewest` values, by default a whole window."""
        fewest = fewest or window
        if len(values) < fewest:
            return np.full(len(values), np.nan)
        return function(values, min(window, len(values)), min_count=fewest)

    return rolling


median = _rolling(bottleneck.move_median)
lowest = _rolling(bottleneck.move_min)
highest = _rolling(bottleneck.move_max)


def lagged(values: Floats, by: int) -> Floats:
    return np.concatenate([np.full(min(by, len(values)), np.nan), values[: max(0, len(values) - by)]])


def noise(values: Floats, window: int, fewest: int) -> Floats:
    """A standard deviation from successive differences, which neither a trend nor a spike inflates much."""
    return _MEDIAN_STEP_TO_DEVIATION * median(np.abs(values - lagged(values, 1)), window, fewest)


def running_lowest(values: Floats, fresh: int, so_far: float) -> Floats:
    """The lowest value since the stretch began; `so_far` stands for those before `fresh`."""
    return np.concatenate([np.full(fresh, so_far), np.fmin(so_far, np.fmin.accumulate(values[fresh:]))])


def row_medians(values: Floats) -> Floats:
    """Along the last axis, skipping NaN."""
    medians: Floats = bottleneck.nanmedian(values, axis=-1)
    return medians

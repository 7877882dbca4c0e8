"""Any number of records as one bucket per column of dots, with no spike lost."""

import math
from typing import NamedTuple

import numpy as np

from ttslog.events import Floats, Ints
from ttswatch.run.series import Track

_FEWEST_TO_SMOOTH = 60
_RECORDS_PER_MEAN = 25
_USUAL_LEVEL = 3
_LARGEST = 1e300  # beyond it, sums and differences overflow


class Buckets(NamedTuple):
    """The columns that hold a finite value, and the columns that hold a non-finite one."""

    columns: Ints
    low: Floats
    high: Floats
    mean: Floats
    counts: Ints
    broken: Ints


def thin(track: Track, edges: Floats) -> Buckets:
    """The steps at the columns' edges depend on the axis alone, so an appended record changes only its own column."""
    whole = np.ceil(edges).astype(np.int64)
    whole[-1] = math.floor(edges[-1]) + 1
    bounds = np.searchsorted(track.steps, whole)
    rows, bounds = slice(bounds[0], bounds[-1]), bounds - bounds[0]
    values = track.values[rows]
    finite = np.isfinite(values)
    broken: Ints = np.empty(0, np.int64)
    if not finite.all():
        gaps = np.flatnonzero(~finite)
        broken = np.flatnonzero(np.diff(gaps[track.present[rows][gaps]].searchsorted(bounds)))
        values, bounds = values[finite], bounds - gaps.searchsorted(bounds)
    filled = np.flatnonzero(np.diff(bounds))
    starts, counts = bounds[filled], np.diff(bounds)[filled]
    with np.errstate(all="ignore"):
        low, high, total = (
            np.clip(np.nan_to_num(reduction.reduceat(values, starts)), -_LARGEST, _LARGEST)
            for reduction in (np.minimum, np.maximum, np.add)
        )
    return Buckets(filled, low, high, np.clip(total / counts, low, high), counts, broken)


def smoothed(buckets: Buckets, lowest: float, highest: float, level: int) -> Floats | None:
    """A centred mean of the values as clipped to the axis, twice as wide with each level. None if there is no need."""
    total, count, factor = int(buckets.counts.sum()), len(buckets.columns), 2.0 ** (level - _USUAL_LEVEL)
    if not level or total < _FEWEST_TO_SMOOTH / max(1, factor) or total < 3:
        return None
    reach = min(round(factor * _RECORDS_PER_MEAN * count / total / 2), int(factor * count / 30))
    reach = max(reach, int(factor / 2))  # where one column already holds a great many records
    indexes = np.arange(count)
    # The window narrows at the start, where a loss falls steeply and a one-sided mean would lie far below it.
    starts, ends = indexes - np.minimum(reach, indexes), np.minimum(indexes + np.minimum(reach, indexes) + 1, count)
    shares = (np.clip(buckets.mean, lowest, highest) - lowest) / (highest - lowest)
    sums, weights = (np.concatenate([[0], np.cumsum(each)]) for each in (shares * buckets.counts, buckets.counts))
    means: Floats = lowest + (highest - lowest) * (sums[ends] - sums[starts]) / (weights[ends] - weights[starts])
    return means

"""The base of rules that compare each evaluation with the best so far."""

import math
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from ttslog.events import Floats, Ints
from ttswatch.alerts import rolling
from ttswatch.alerts.rule import SeriesRule, Window
from ttswatch.run.run import Run
from ttswatch.run.series import Series

_NOISE_WINDOW = 30
SMOOTHING = 3


class Standing(NamedTuple):
    """For each evaluation. The best is of smoothed values, so that one lucky evaluation does not set it."""

    best: Floats
    best_row: Ints
    best_count: Ints
    noise: Floats
    scale: Floats  # what a change is large or small against: the level, or the fall so far if that is more


class EvalRule(SeriesRule):
    lookback = _NOISE_WINDOW + SMOOTHING

    @classmethod
    def watched(cls, run: Run) -> Iterable[Series | None]:
        return [run.headline("eval")]

    def start_stretch(self) -> None:
        self._best = (math.inf, 0, 0)
        self._first = math.nan

    def standing(self, window: Window) -> Standing:
        values = window.values
        if math.isnan(self._first):
            self._first = values[0]
        level = rolling.median(values, SMOOTHING, 1)
        best = rolling.running_lowest(level, window.fresh, self._best[0])
        indexes = np.arange(len(values))
        improved = (best < np.concatenate([[self._best[0]], best[:-1]])) & (indexes >= window.fresh)
        at = np.maximum.accumulate(np.where(improved, indexes, -1))
        middle = np.maximum(at - 1, 0)
        best_row = np.where(at < 0, self._best[1], window.rows[middle])
        best_count = np.where(at < 0, self._best[2], window.counts[middle])
        self._best = (best[-1], best_row[-1], best_count[-1])
        bends = values - 2 * rolling.lagged(values, 1) + rolling.lagged(values, 2)  # blind to a steady slope
        noise = 0.6 * rolling.median(np.abs(bends), _NOISE_WINDOW, 1)
        return Standing(best, best_row, best_count, noise, np.fmax(np.abs(best), self._first - best))

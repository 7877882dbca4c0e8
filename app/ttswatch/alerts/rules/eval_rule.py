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

# The more evaluations, the luckier the best of them and the longer a passing bump: (from this many, smoothed over).
_SMOOTHING = ((1000, 101), (100, 15), (0, 3))
_NOISE_WINDOW = 30


class Standing(NamedTuple):
    """For each evaluation. The best is of smoothed levels, so that one lucky evaluation does not set it."""

    level: Floats
    best: Floats
    best_row: Ints
    noise: Floats
    scale: Floats  # what a change is large or small against: the level, or the fall so far if that is more


class EvalRule(SeriesRule):
    lookback = _SMOOTHING[0][1] + _NOISE_WINDOW

    @classmethod
    def watched(cls, run: Run) -> Iterable[Series | None]:
        return [run.headline("eval")]

    def start_stretch(self) -> None:
        self._best = (math.inf, 0)
        self._first = math.nan

    def standing(self, window: Window) -> Standing:
        values, indexes = window.values, np.arange(len(window.values))
        if math.isnan(self._first):
            self._first = values[0]
        tiers = [window.counts >= fewest for fewest, _ in _SMOOTHING]
        level = np.select(tiers, [rolling.median(values, length, 1) for _, length in _SMOOTHING])
        middle = np.maximum(0, indexes - np.select(tiers, [length // 2 for _, length in _SMOOTHING]))
        best = rolling.running_lowest(level, window.fresh, self._best[0])
        at = np.maximum.accumulate(np.where((level == best) & (indexes >= window.fresh), indexes, -1))
        best_row = np.where(at < 0, self._best[1], window.rows[middle[at]])
        self._best = (best[-1], best_row[-1])
        bends = values - 2 * rolling.lagged(values, 1) + rolling.lagged(values, 2)  # blind to a steady slope
        noise = 0.6 * rolling.median(np.abs(bends), _NOISE_WINDOW, 1)
        return Standing(level, best, best_row, noise, np.fmax(np.abs(best), self._first - best))

"""A loss that drifts up over hundreds of records, too slowly to stand out from one to the next."""

import math

import numpy as np

from ttslog.events import Floats
from ttslog.roles import Role
from ttswatch.alerts import rolling
from ttswatch.alerts.alert import Severity
from ttswatch.alerts.rule import Incident, Window
from ttswatch.alerts.rules.loss_rule import LossRule
from ttswatch.run.run import Run

_WINDOW = 50
_SCATTER_WINDOW = 200
_WARNING_DEVIATIONS, _CRITICAL_DEVIATIONS = 4.0, 8.0
_WARNING_SHARE, _CRITICAL_SHARE = 0.1, 0.25  # of the level
_OTHER_PACE = 1.25


class SlowDivergence(LossRule):
    verb = "drifted up"
    lookback = _SCATTER_WINDOW + _WINDOW

    def start_stretch(self) -> None:
        self._best = (math.inf, 0, math.nan, math.nan)  # the lowest level; its row, scatter and step time

    def judge(self, run: Run, window: Window) -> None:
        level = rolling.median(window.values, _WINDOW)
        scatter = 1.4826 * rolling.median(np.abs(window.values - level), _SCATTER_WINDOW, 1)
        pace = self._pace(run, window)
        lowest = rolling.running_lowest(level, window.fresh, self._best[0])
        indexes = np.arange(len(level))
        best = np.maximum.accumulate(np.where((level == lowest) & (indexes >= window.fresh), indexes, -1))
        best_row, best_scatter, best_pace = (
            np.where(best < 0, earlier, each[best])
            for earlier, each in zip(self._best[1:], (window.rows, scatter, pace), strict=True)
        )
        self._best = (lowest[-1], best_row[-1], best_scatter[-1], best_pace[-1])
        # Batches sorted by length move loss and step time together, all through an epoch.
        other_batches = (pace > _OTHER_PACE * best_pace) | (best_pace > _OTHER_PACE * pace)
        rise = np.where(other_batches, 0, level - lowest)
        warning = (rise > _WARNING_DEVIATIONS * best_scatter) & (rise > _WARNING_SHARE * np.abs(lowest))
        critical = (rise > _CRITICAL_DEVIATIONS * best_scatter) & (rise > _CRITICAL_SHARE * np.abs(lowest))
        critical &= self.series(run).split == "train"  # eval loss alone may merely be overfitting
        severities = np.select([critical, warning], [Severity.CRITICAL, Severity.WARNING], 0)

        def begin(index: int) -> Incident:
            # A level is that of the middle of its window, so the rise began before the level showed it.
            calm = (lowest[index] + level[index]) / 2
            recent = window.values[max(0, index - _WINDOW + 1) : index + 1]
            calm_ones = np.flatnonzero(recent <= lowest[index] + best_scatter[index])
            onset = window.rows[index - len(recent) + 1 + calm_ones[-1]] + 1 if len(calm_ones) else best_row[index]
            severity, raised = Severity(severities[index]), window.rows[index]
            return Incident(window.launch, min(onset, raised), raised, severity, lowest[index], level[index], calm)

        self.track(window, severities, begin, lambda incident, at: level[at:] < incident.clear_level)

    def _pace(self, run: Run, window: Window) -> Floats:
        timing = run.first(Role.STEP_TIME)
        if timing is None or timing.table is not self.series(run).table:
            return np.full(len(window.rows), np.nan)
        return rolling.median(timing.values[window.rows], _WINDOW, 1)

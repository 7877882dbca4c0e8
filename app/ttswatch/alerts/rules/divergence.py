"""A loss that jumps or climbs, and stays up. Differences only, never ratios: losses can be negative."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from ttslog.events import Bools, Floats
from ttslog.roles import Role
from ttswatch.alerts import rolling
from ttswatch.alerts.alert import Severity
from ttswatch.alerts.rule import Incident, Window
from ttswatch.alerts.rules import baseline
from ttswatch.alerts.rules.loss_rule import LossRule
from ttswatch.alerts.rules.sorted_batches import opening_level
from ttswatch.run.run import Run
from ttswatch.run.series import Series

_MOST_LOSSES = 32
_IN_A_ROW = 3
_JUMP = 5.5  # deviations, as are the next four
_CLIMB = 6.5
_BLOW_UP = 6.0
_SIDE_BLOW_UP = 30.0
_RECOVERED = 3.0
_SIDE_TIMES = 10  # the level
_FADING = 0.7  # of its first height, within three records
_CLIMB_WINDOW, _CLIMB_LAG = 7, 20
_SETTLED_FOR_JUMPS, _SETTLED_FOR_CLIMBS = 20, 35  # records before the noise is known well enough to go by alone


class _Test(NamedTuple):
    failed: Bools
    level: Floats  # what was normal
    noise: Floats


class Divergence(LossRule):
    """The training headline is held to its noise. Any other loss must blow up outright."""

    lookback = baseline.LOOKBACK + _CLIMB_LAG
    verb = "rose"

    @classmethod
    def watched(cls, run: Run) -> Iterable[Series | None]:
        return [*super().watched(run), *run.with_role(Role.LOSS)[:_MOST_LOSSES]]

    def judge(self, run: Run, window: Window) -> None:
        values, series = window.values, self.series(run)
        if series.name != run.model.headline and not self.open and not _may_blow_up(values):
            return
        level, noise = baseline.level_and_noise(values)
        before, usual = rolling.lagged(level, _IN_A_ROW), rolling.lagged(noise, _IN_A_ROW)
        if series.name != run.model.headline:
            tests = [_blow_up(window, before, usual, _SIDE_BLOW_UP, _SIDE_TIMES)]
        else:
            tests = [_blow_up(window, before, usual, _BLOW_UP, times=1.5)]
            if series.split == "train":
                tests = [_jump(window, before, usual), _climb(window, noise), *tests]

        for test in tests:
            for index in np.flatnonzero(test.failed[window.fresh :]) + window.fresh:
                opening = opening_level(run, series, window.rows[index])
                test.failed[index] = not values[index] < opening + _JUMP * test.noise[index]

        def begin(index: int) -> Incident:
            test = next(test for test in tests if test.failed[index])
            normal, deviation = test.level[index], test.noise[index]
            onset = index - _IN_A_ROW + 1
            while onset > max(1, index - _CLIMB_LAG - _CLIMB_WINDOW) and values[onset - 1] > normal + deviation:
                onset -= 1
            # In a launch's first records, the blow-up itself may be most of the measured noise.
            margin = _RECOVERED * deviation if window.counts[index] >= _SETTLED_FOR_JUMPS else 0
            calm = normal + (max(margin, abs(normal)) if test is tests[-1] else margin)
            rows = window.rows
            return Incident(window.launch, rows[onset], rows[index], Severity.CRITICAL, normal, values[index], calm)

        failed = np.any([test.failed for test in tests], axis=0)
        if self.open or failed.any():
            recent = rolling.median(values, _CLIMB_WINDOW)
            self.track(window, failed * int(Severity.CRITICAL), begin, lambda each, at: recent[at:] < each.clear_level)


def _jump(window: Window, before: Floats, noise: Floats) -> _Test:
    """Three records high up, of which one may be half as high. A bump that is already fading gets no such leeway."""
    first, middle, last = (rolling.lagged(window.values, lag) - before for lag in (2, 1, 0))
    lowest = np.minimum(np.minimum(first, middle), last)
    median = rolling.median(window.values, _IN_A_ROW) - before
    fading = (first > middle) & (middle > last) & (last < _FADING * first)
    height = np.where(fading, _FADING * lowest, np.minimum(median, 2 * lowest))
    return _Test((height > _JUMP * noise) & (window.counts >= _SETTLED_FOR_JUMPS), before, noise)


def _climb(window: Window, noise: Floats) -> _Test:
    """Against the lowest recent level, and the noise from before the climb could widen it."""
    level = rolling.median(window.values, _CLIMB_WINDOW)
    floor = rolling.lagged(rolling.lowest(level, _CLIMB_LAG, 1), _CLIMB_WINDOW)
    usual = rolling.lagged(noise, _CLIMB_LAG)
    return _Test((level - floor > _CLIMB * usual) & (window.counts >= _SETTLED_FOR_CLIMBS), floor, usual)


def _may_blow_up(values: Floats) -> bool:
    """Spares most of a long history the measuring of its noise."""
    before = rolling.lagged(rolling.median(values, baseline.LEVEL_WINDOW, 1), _IN_A_ROW)
    return bool((rolling.lowest(values, _IN_A_ROW) - before > _SIDE_TIMES * np.abs(before)).any())


def _blow_up(window: Window, before: Floats, noise: Floats, deviations: float, times: float) -> _Test:
    """Needs only two records to compare with, since it also asks for a rise of several times the level."""
    rise = rolling.lowest(window.values, _IN_A_ROW) - before
    return _Test(
        (rise > deviations * noise) & (rise > times * np.abs(before)) & (window.counts > _IN_A_ROW), before, noise
    )

"""A loss that jumps or climbs, and stays up. Differences only, never ratios: losses can be negative."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from ttslog.events import Floats
from ttslog.roles import Role
from ttswatch.alerts import rolling
from ttswatch.alerts.alert import Severity
from ttswatch.alerts.rule import Incident, Window
from ttswatch.alerts.rules.loss_rule import LossRule
from ttswatch.run.phrases import number
from ttswatch.run.run import Run
from ttswatch.run.series import Series
from ttswatch.run.state import RunState

IN_A_ROW = 3
NOISE_WINDOW = 80
_LEVEL_WINDOW = 7
_FLOOR_WINDOW = 30
_DEVIATIONS = 6.0
_GROSS_DEVIATIONS = 30.0
_SMALLEST_NOISE = 0.002  # of the level
_SETTLED = 20  # records before the noise is known well enough to go by alone


class Baseline(NamedTuple):
    """What was normal just before each value."""

    floor: Floats
    noise: Floats


def baseline(window: Window, lag: int) -> Baseline:
    level = rolling.median(window.values, _LEVEL_WINDOW, 1)
    level[window.counts < _LEVEL_WINDOW - 1] = np.nan
    floor = np.fmin(rolling.lowest(level, _FLOOR_WINDOW, 1), rolling.median(window.values, _LEVEL_WINDOW, 1))
    noise = np.fmax(rolling.noise(window.values, NOISE_WINDOW, 1), _SMALLEST_NOISE * np.abs(floor))
    return Baseline(rolling.lagged(floor, lag), rolling.lagged(noise, lag))


class Divergence(LossRule):
    kind = "divergence"
    lookback = NOISE_WINDOW + IN_A_ROW + 1

    @classmethod
    def watched(cls, run: Run) -> Iterable[Series | None]:
        return [*super().watched(run), *run.with_role(Role.LOSS)]

    def judge(self, run: Run, window: Window) -> None:
        floor, noise = baseline(window, IN_A_ROW)
        sustained = rolling.lowest(window.values, IN_A_ROW)
        rise = sustained - floor
        if self.series(run).name == run.model.headline:
            raised = (rise > _DEVIATIONS * noise) & ((window.counts >= _SETTLED) | (rise > 2 * np.abs(floor)))
        else:
            raised = (rise > _GROSS_DEVIATIONS * noise) & (rise > 10 * np.abs(floor))

        def begin(index: int) -> Incident:
            onset = index - IN_A_ROW + 1
            while (
                onset > index - _FLOOR_WINDOW and onset > 1 and window.values[onset - 1] > floor[index] + noise[index]
            ):
                onset -= 1
            rows, calm = window.rows, floor[index] + _DEVIATIONS / 2 * noise[index]
            return Incident(
                window.launch, rows[onset], rows[index], Severity.CRITICAL, floor[index], window.values[index], calm
            )

        recent = rolling.median(window.values, _LEVEL_WINDOW)
        self.track(
            window, raised * int(Severity.CRITICAL), begin, lambda incident, at: recent[at:] < incident.clear_level
        )

    def describe(self, state: RunState, series: Series, incident: Incident) -> tuple[str, str]:
        return describe_rise(state.run, series, incident, "rose")


def describe_rise(run: Run, series: Series, incident: Incident, verb: str) -> tuple[str, str]:
    steps = series.steps
    name = f"{'Eval ' * (series.split == 'eval')}{series.name}"
    message = (
        f"{name} {verb} from {number(incident.before, 3)} to {number(incident.level, 3)} between steps "
        f"{steps[incident.onset]:,} and {steps[incident.raised]:,}"
    )
    if incident.cleared is not None:
        return f"{message}, and was back by step {steps[incident.cleared]:,}.", ""
    rows = series.log.rows(series.split, incident.launch)
    now = number(series.values[series.last_rows(1, rows.start, rows.stop)[0]], 3)
    rate = run.first(Role.LEARNING_RATE)
    known = rate and rate.table is series.table and rate.values[incident.raised] > 0
    was = f" (it was {number(rate.values[incident.raised], 2)})" if rate and known else ""
    return (
        f"{message} and has not come back; it is now {now}.",
        f"Stop the run unless it is falling again. First lower the learning rate{was}; then try gradient clipping.",
    )

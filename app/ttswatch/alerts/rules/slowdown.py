"""Steps that take far longer than they did."""

from collections.abc import Iterable

import bottleneck
import numpy as np

from ttslog.roles import Role
from ttswatch.alerts import rolling
from ttswatch.alerts.alert import Severity
from ttswatch.alerts.rule import Incident, Window
from ttswatch.alerts.rules.phased_rule import PhasedRule
from ttswatch.run.phrases import duration, number
from ttswatch.run.run import Run
from ttswatch.run.series import Series
from ttswatch.run.state import RunState

_WINDOW = 15
_USUAL_WINDOW = 300
_FACTOR = 2.0  # over the slowest recent stretch: batches sorted by length make step time rise through each epoch
_RECOVERED_FACTOR = 1.4
_SMALLEST_DELAY = 0.02  # seconds per step


class Slowdown(PhasedRule):
    kind = "slowdown"
    lookback = _USUAL_WINDOW + 2 * _WINDOW

    @classmethod
    def watched(cls, run: Run) -> Iterable[Series | None]:
        return [run.first(Role.STEP_TIME)]

    def judge(self, run: Run, window: Window) -> None:
        level = rolling.median(window.values, _WINDOW)
        slowest = rolling.lagged(rolling.highest(level, _USUAL_WINDOW, _WINDOW), _WINDOW)
        quickest = rolling.lowest(rolling.median(window.values, 3), _WINDOW - 2)
        slow = quickest > np.maximum(_FACTOR * slowest, slowest + _SMALLEST_DELAY)

        def begin(index: int) -> Incident:
            onset = index - _WINDOW + 2
            usual = float(bottleneck.median(window.values[max(0, onset - _USUAL_WINDOW) : onset]))
            rows, calm = window.rows, _RECOVERED_FACTOR * slowest[index]
            return Incident(window.launch, rows[onset], rows[index], Severity.WARNING, usual, level[index], calm)

        self.track(window, slow * int(Severity.WARNING), begin, lambda incident, at: level[at:] < incident.clear_level)

    def describe(self, state: RunState, series: Series, incident: Incident) -> tuple[str, str]:
        lost = _seconds_lost(series, incident)
        cost = f", which {'has ' * (incident.cleared is None)}cost {duration(lost)}" if 0 < lost < np.inf else ""
        return (
            f"Steps slowed from {number(incident.before, 2)} s to {number(incident.level, 2)} s at step "
            f"{series.steps[incident.onset]:,}{cost}.",
            "Look at nvidia-smi for another job on the GPU, throttling, or memory so full that it spills into RAM; "
            "for the last, use a smaller batch.",
        )


def _seconds_lost(series: Series, incident: Incident) -> float:
    """By the log's clock where it has one: a printed step time is of that one step, and may be far from typical."""
    launch = series.log.rows(series.split, incident.launch)
    steps, times = series.steps, series.table.times
    earlier, start = max(launch.start, incident.onset - _USUAL_WINDOW), incident.onset - 1
    end = incident.cleared or launch.stop - 1
    if np.isfinite(times[[earlier, start, end]]).all() and steps[start] > steps[earlier]:
        usual = (times[start] - times[earlier]) / (steps[start] - steps[earlier])
        return float(times[end] - times[start] - usual * (steps[end] - steps[start]))
    return float(np.nansum((series.values[start + 1 : end + 1] - incident.before) * np.diff(steps[start : end + 1])))

"""A learning rate that is zero, or has decayed to nothing."""

from collections.abc import Iterable

import numpy as np

from ttslog.events import Topic
from ttslog.roles import Role
from ttswatch.alerts import rolling
from ttswatch.alerts.alert import Severity
from ttswatch.alerts.rule import Incident, SeriesRule, Window
from ttswatch.run.phrases import number
from ttswatch.run.run import Run
from ttswatch.run.series import Series
from ttswatch.run.state import RunState

_FEWEST_RECORDS = 10
_SHARE_OF_RECORDS = 0.1  # a linear or cosine schedule is meant to end near zero, for less long than this
_NOTHING = 1e-3  # of the peak
_NEVER_ENOUGH = 1e-10
_ROUNDING_STEPS = 10  # a printed 0 means something only after a peak this many rounding steps high


class RateVanished(SeriesRule):
    kind = "lr"
    lookback = 1

    @classmethod
    def watched(cls, run: Run) -> Iterable[Series | None]:
        return [run.first(Role.LEARNING_RATE)]

    def start_stretch(self) -> None:
        self._peak = 0.0
        self._last_alive = (-1, -1)  # count and row

    def judge(self, run: Run, window: Window) -> None:
        rate = window.values
        peak = -rolling.running_lowest(-rate, window.fresh, -self._peak)
        gone = (rate <= _NOTHING * peak) | (rate < _NEVER_ENOUGH)
        if rounding := self.series(run).log.notes_of(window.launch, Topic.RATE_ROUNDED):
            gone &= (rate > 0) | (peak >= _ROUNDING_STEPS * rounding[0].numbers[0])
        gone[: window.fresh] = True
        alive_count = np.maximum.accumulate(np.where(gone, self._last_alive[0], window.counts))
        alive_row = np.maximum.accumulate(np.where(gone, self._last_alive[1], window.rows))
        self._peak, self._last_alive = peak[-1], (alive_count[-1], alive_row[-1])
        lasted = window.counts - alive_count
        vanished = (lasted >= _FEWEST_RECORDS) & (lasted >= _SHARE_OF_RECORDS * window.counts)

        def begin(index: int) -> Incident:
            first_row = self.series(run).log.rows(self.series(run).split, window.launch).start
            onset = max(first_row, alive_row[index] + 1)
            return Incident(window.launch, onset, window.rows[index], Severity.WARNING, peak[index], rate[index])

        self.track(window, vanished * int(Severity.WARNING), begin, lambda _, index: ~gone[index:])

    def describe(self, state: RunState, series: Series, incident: Incident) -> tuple[str, str]:
        since = f"since step {series.steps[incident.onset]:,}"
        if incident.before == 0:
            return f"The learning rate has been 0 {since}, so nothing is being learnt.", "Check it and its scheduler."
        level = incident.level if incident.cleared is not None else series.last
        return (
            f"The learning rate has decayed from {number(incident.before, 2)} to {number(level, 2)}, and has been "
            f"too small to learn with {since}.",
            f"Restart with a slower decay; if it is applied per step, {state.run.trainer.wording.schedule_per_epoch}.",
        )

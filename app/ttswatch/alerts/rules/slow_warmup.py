"""A Noam warm-up that is stepped once per epoch, so that 4,000 warm-up steps take 4,000 epochs."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from ttslog.events import Topic
from ttslog.roles import Role
from ttslog.trainer import Schedule
from ttswatch.alerts.alert import Alert, Severity
from ttswatch.alerts.rule import Incident, SeriesRule, Window, first, incident_alert
from ttswatch.run.phrases import duration, number
from ttswatch.run.run import Run
from ttswatch.run.series import Series
from ttswatch.run.state import RunState

_TOO_MANY_EPOCHS = 100  # a shorter warm-up by epochs may well be meant
_EPOCHS_TO_TELL = 3
_LARGEST_FIRST_RATE = 1e-5


class _Warmup(NamedTuple):
    peak: float
    length: int

    @property
    def increment(self) -> float:
        return self.peak / self.length


class _Start(NamedTuple):
    """A launch's first record, and the rise per epoch that it suggests."""

    row: int
    step: int
    epoch: int
    rate: float
    increment: float


def _long_warmup_by_epochs(schedule: Schedule | None) -> _Warmup | None:
    if schedule is None or schedule.name != "NoamLR" or not schedule.per_epoch or not schedule.base:
        return None
    length = schedule.parameters.get("warmup_steps")
    return (
        _Warmup(schedule.base, int(length)) if isinstance(length, int | float) and length >= _TOO_MANY_EPOCHS else None
    )


class SlowWarmup(SeriesRule):
    """The config says so outright. Without one, the rate must be seen to follow the epoch and not the step."""

    kind = "lr"
    lookback = 1

    @classmethod
    def watched(cls, run: Run) -> Iterable[Series]:
        return run.with_role(Role.LEARNING_RATE)[:1] if _long_warmup_by_epochs(run.trainer.default_schedule) else []

    def start_stretch(self) -> None:
        self._ruled_out = False
        self._start: _Start | None = None

    def judge(self, run: Run, window: Window) -> None:
        if incident := self.open:
            if (past_peak := first(np.diff(window.values) < 0, 1)) is not None:
                self.incidents = (*self.incidents[:-1], incident._replace(cleared=int(window.rows[past_peak])))
        elif not self._ruled_out and (raised := self._look_for_it(run, window)) is not None:
            self._ruled_out = True
            self.judge(run, window._replace(rows=window.rows[raised:], values=window.values[raised:]))

    def _look_for_it(self, run: Run, window: Window) -> int | None:
        series, default = self.series(run), _long_warmup_by_epochs(run.trainer.default_schedule)
        epochs = series.log.epochs_of(window.launch)
        if not epochs or default is None:
            return None
        begun = np.searchsorted([each.position for each in epochs], series.table.positions[window.rows])
        numbers = np.array([epochs[0].number - 1, *(each.number for each in epochs)])[begun]
        steps, rate = series.steps[window.rows], window.values
        rounding = next((note.numbers[0] for note in series.log.notes_of(window.launch, Topic.RATE_ROUNDED)), 0.0)
        if self._start is None:
            own = numbers[0] == 0 and not rounding and 0 < rate[0] <= _LARGEST_FIRST_RATE
            self._start = _Start(window.rows[0], steps[0], numbers[0], rate[0], rate[0] if own else default.increment)
        start = self._start
        increment, risen, epochs_done = start.increment, rate - start.rate, numbers - start.epoch
        stuck = rate == default.increment  # Trainer 0.4.0 never steps such a schedule
        misfit = first(~stuck & (np.abs(risen - increment * epochs_done) > 1.001 * increment + rounding))
        by_epoch = (stuck | (risen > increment + rounding)) & (epochs_done >= _EPOCHS_TO_TELL)
        not_by_step = increment * (steps - start.step) > 2 * (risen + increment + rounding)
        raised = first((by_epoch & not_by_step)[:misfit])
        self._ruled_out = misfit is not None
        if raised is None:
            return None
        self.incidents += (
            Incident(window.launch, start.row, window.rows[raised], Severity.WARNING, increment, rate[raised]),
        )
        return raised

    def alerts(self, state: RunState) -> Iterator[Alert]:
        run = state.run
        series, launch = self.series(run), len(run.main.launches) - 1
        rows = series.log.rows("train", launch)
        incidents = list(self.incidents)
        if run.settings.schedule:
            planned = _long_warmup_by_epochs(run.settings.schedule)
            seen = [each for each in incidents if each.launch == launch and planned]
            if planned and rows and not seen and (run.progress.epoch or 0) < planned.length:
                seen = [Incident(launch, rows.start, rows.start, Severity.WARNING, planned.increment, series.last)]
            incidents = [each for each in incidents if each.launch != launch] + seen
        for incident in incidents:
            yield incident_alert(self.kind, series, incident, *self.describe(state, series, incident))

    def describe(self, state: RunState, series: Series, incident: Incident) -> tuple[str, str]:
        run = state.run
        planned = _long_warmup_by_epochs(run.settings.schedule)
        warmup = planned or _long_warmup_by_epochs(run.trainer.default_schedule)
        assert warmup is not None
        steps, seconds = run.progress.epoch_steps, state.pace.step_seconds
        time = f" ({duration(warmup.length * steps * seconds)})" if steps and seconds else ""
        how_long = f"{'' if planned else 'at the default length '}it will take {warmup.length:,} epochs{time}"
        if (run.progress.epoch or 0) >= _EPOCHS_TO_TELL and series.last == incident.before:
            how_long = f"it has not moved at all; at best {how_long}"
        return (
            f"The warm-up is stepped per epoch, not per step, so the learning rate is only {number(series.last, 2)}: "
            f"{how_long} to reach its peak."
            if incident.cleared is None and incident.launch == len(run.main.launches) - 1
            else f"The warm-up was stepped per epoch, not per step, from step {series.steps[incident.onset]:,}.",
            f"Stop, {run.trainer.wording.schedule_per_step}, and start again.",
        )

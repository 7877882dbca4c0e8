"""The base of rules that watch a training loss for a rise."""

from collections.abc import Hashable, Iterable, Iterator
from dataclasses import replace

import numpy as np

from ttslog.events import Bools, Floats
from ttswatch.alerts.alert import Alert, Severity
from ttswatch.alerts.rule import SeriesRule, first
from ttswatch.run.run import Run
from ttswatch.run.series import Series
from ttswatch.run.state import RunState


class PhasedRule(SeriesRule):
    """Starts afresh when training enters another phase: a loss switches on, or the config plans a change."""

    def __init__(self, subject: Hashable = None) -> None:
        super().__init__(subject)
        self._switched_on: frozenset[str] = frozenset()

    def fresh_starts(self, run: Run, series: Series, rows: range) -> Iterator[int]:
        span = slice(rows.start, rows.stop)
        for loss in run.losses(series.split):
            if loss.name not in self._switched_on and loss.log is series.log:
                row = first(np.isfinite(loss.values[span]) & (loss.values[span] != 0), rows.start)
                if row is not None:
                    self._switched_on |= {loss.name}
                    yield row
        if run.settings.planned_changes:
            # A stage takes effect when the next epoch starts.
            steps, positions = series.steps, series.table.positions
            whole = series.log.rows(series.split, series.log.launch_at(int(positions[rows.start])))
            for step in run.settings.planned_changes:
                row = whole.start + int(np.searchsorted(steps[whole.start : whole.stop], step))
                if whole.start < row < whole.stop:
                    epoch = next((each for each in series.log.epochs if each.position > positions[row - 1]), None)
                    later = [int(np.searchsorted(positions, epoch.position))] if epoch else []
                    yield from (each for each in (row, *later) if each in rows)


class LossRule(PhasedRule):
    @classmethod
    def watched(cls, run: Run) -> Iterable[Series | None]:
        return [run.headline("train") or run.headline("eval")]

    def usable(self, values: Floats) -> Bools:
        switched_on: Bools = values != 0
        return np.isfinite(values) & switched_on

    def alerts(self, state: RunState) -> Iterator[Alert]:
        series = self.series(state.run)
        for alert in super().alerts(state):
            if alert.severity is Severity.CRITICAL:
                yield replace(alert, good_step=series.log.step_at(alert.position - 1) or 0)
            else:
                yield alert

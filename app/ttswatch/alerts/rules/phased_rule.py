"""The base of rules for which earlier records are no guide once training enters another phase."""

from bisect import bisect_right
from collections.abc import Hashable, Iterator

import numpy as np

from ttswatch.alerts.rule import SeriesRule, first
from ttswatch.run.run import Run
from ttswatch.run.series import Series


class PhasedRule(SeriesRule):
    """Starts afresh when a loss switches on, and at each stage that the config plans."""

    def __init__(self, subject: Hashable = None) -> None:
        super().__init__(subject)
        self._switched_on: frozenset[str] = frozenset()

    def fresh_starts(self, run: Run, series: Series, rows: range) -> Iterator[int]:
        for loss in run.losses(series.split):
            if loss.name not in self._switched_on and loss.log is series.log:
                values = loss.values[rows.start : rows.stop]
                if (row := first(np.isfinite(values) & (values != 0), rows.start)) is not None:
                    self._switched_on |= {loss.name}
                    yield row
        for step in run.settings.planned_changes:
            yield from (row for row in _rows_of_change(series, rows, step) if row in rows)


def _rows_of_change(series: Series, rows: range, step: int) -> list[int]:
    """A stage takes effect when the next epoch starts, which may be with the first record at its step."""
    log, positions = series.log, series.table.positions
    launch = log.rows(series.split, log.launch_at(int(positions[rows.start])))
    row = launch.start + int(np.searchsorted(series.steps[launch.start : launch.stop], step))
    if not launch.start < row < launch.stop:
        return []
    following = bisect_right(log.epochs, positions[row - 1], key=lambda epoch: epoch.position)
    return [int(np.searchsorted(positions, epoch.position)) for epoch in log.epochs[following : following + 2]]

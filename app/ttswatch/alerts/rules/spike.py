"""A lone high value that the next record undoes. It is marked, and nothing more."""

from collections.abc import Hashable, Iterator

import numpy as np

from ttswatch.alerts import rolling
from ttswatch.alerts.alert import Alert, Severity
from ttswatch.alerts.rule import Window
from ttswatch.alerts.rules import baseline
from ttswatch.alerts.rules.loss_rule import LossRule
from ttswatch.run.phrases import number
from ttswatch.run.run import Run
from ttswatch.run.state import RunState

_DEVIATIONS = 10.0
_CALM_DEVIATIONS = 4.0
_SETTLED = 20
_MOST_MARKED = 200


class Spike(LossRule):
    lookback = baseline.LOOKBACK + 2

    def __init__(self, subject: Hashable = None) -> None:
        super().__init__(subject)
        self._rows: tuple[int, ...] = ()
        self._total = 0

    def judge(self, run: Run, window: Window) -> None:
        floor, noise = (rolling.lagged(each, 2) for each in baseline.level_and_noise(window.values))
        spike, calm = rolling.lagged(window.values, 1), np.fmax(window.values, rolling.lagged(window.values, 2))
        lone = (spike > floor + _DEVIATIONS * noise) & (calm < floor + _CALM_DEVIATIONS * noise)
        after = np.flatnonzero(lone & (window.counts >= _SETTLED))
        rows = window.rows[after[after >= window.fresh] - 1].tolist()
        self._rows, self._total = (*self._rows, *rows)[-_MOST_MARKED:], self._total + len(rows)

    def alerts(self, state: RunState) -> Iterator[Alert]:
        if not self._rows:
            return
        series, row = self.series(state.run), self._rows[-1]
        step, position = int(series.steps[row]), int(series.table.positions[row])
        earlier = f", the latest of {self._total:,} such spikes" if self._total > 1 else ""
        yield Alert(
            kind="spike",
            severity=Severity.INFO,
            current=None,
            launch=series.log.launch_at(position),
            position=position,
            step=step,
            raised_step=step,
            message=f"{series.name} was {number(series.values[row], 3)} for one record at step {step:,}{earlier}.",
            advice="Nothing, unless they grow more frequent: that is usually one odd clip.",
            metric=series.name,
            marks=tuple(series.steps[list(self._rows)].tolist()),
        )

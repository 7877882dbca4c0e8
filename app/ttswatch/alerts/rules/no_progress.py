"""Epochs go by and nothing changes."""

from collections.abc import Iterable, Iterator

import numpy as np

from ttswatch.alerts import rolling
from ttswatch.alerts.alert import Alert, Severity
from ttswatch.alerts.rule import Incident, Rule, SeriesRule, Window
from ttswatch.run.phrases import number
from ttswatch.run.run import Run
from ttswatch.run.series import Series
from ttswatch.run.state import RunState

_EMPTY_EPOCHS = 3
_FROZEN_EVALS = 3
_UNCHANGED, _MOVED = 1e-5, 0.005  # of the level


class EmptyEpochs(Rule):
    def alerts(self, state: RunState) -> Iterator[Alert]:
        run, launch = state.run, len(state.run.main.launches) - 1
        if run.progress.epoch_steps == 0 and len(epochs := run.main.epochs_of(launch)) >= _EMPTY_EPOCHS:
            step, warning = run.progress.epoch_first_step, Severity.WARNING
            message = f"{len(epochs):,} epochs have begun and none has had a batch in it, so nothing is being trained."
            advice = "The training list has fewer clips than one batch: lower the batch size, or check the list."
            yield Alert("no-progress", warning, warning, launch, epochs[0].position, step, step, message, advice)


class FrozenEval(SeriesRule):
    kind = "no-progress"
    lookback = _FROZEN_EVALS

    @classmethod
    def watched(cls, run: Run) -> Iterable[Series | None]:
        return [run.headline("eval")]

    def judge(self, run: Run, window: Window) -> None:
        values = window.values
        spread = rolling.highest(values, _FROZEN_EVALS) - rolling.lowest(values, _FROZEN_EVALS)
        precise = values != np.round(values, 4)  # a value printed to four decimals repeats by chance
        frozen = (spread <= _UNCHANGED * np.abs(values)) & precise

        def begin(index: int) -> Incident:
            onset, raised = window.rows[index - _FROZEN_EVALS + 1], window.rows[index]
            return Incident(window.launch, onset, raised, Severity.WARNING, values[index], values[index])

        self.track(
            window,
            frozen * int(Severity.WARNING),
            begin,
            lambda incident, index: np.abs(values[index:] - incident.level) > _MOVED * abs(incident.level),
        )

    def describe(self, state: RunState, series: Series, incident: Incident) -> tuple[str, str]:
        return (
            f"Eval {series.name} was {number(incident.level)} at every evaluation from step "
            f"{series.steps[incident.onset]:,}: the weights are not changing.",
            "Check the learning rate, that the layers are not frozen, and that fp16 is not skipping every update.",
        )

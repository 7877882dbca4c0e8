"""Gradient norms of 0 after real ones, which is how Coqui prints a NaN or infinite norm."""

from collections.abc import Iterable

import numpy as np

from ttslog.events import Bools, Floats
from ttslog.roles import Role
from ttswatch.alerts import rolling
from ttswatch.alerts.alert import Severity
from ttswatch.alerts.remedies import for_overflow
from ttswatch.alerts.rule import Incident, SeriesRule, Window
from ttswatch.run.run import Run
from ttswatch.run.series import Series
from ttswatch.run.state import RunState

_IN_A_ROW = 5  # one or two are updates that fp16 skipped, which is normal


class ZeroGradients(SeriesRule):
    kind = "nan"
    lookback = _IN_A_ROW

    @classmethod
    def watched(cls, run: Run) -> Iterable[Series]:
        return run.with_role(Role.GRAD_NORM)

    def usable(self, values: Floats) -> Bools:
        return np.ones(len(values), bool)

    def judge(self, run: Run, window: Window) -> None:
        real = (np.isfinite(window.values) & (window.values > 0)).astype(float)
        string = (rolling.highest(real, _IN_A_ROW) == 0) & (rolling.lagged(real, _IN_A_ROW) == 1)

        def begin(index: int) -> Incident:
            onset, raised = int(window.rows[index - _IN_A_ROW + 1]), int(window.rows[index])
            before, level = window.values[index - _IN_A_ROW], window.values[index]
            return Incident(window.launch, onset, raised, Severity.WARNING, before, level)

        self.track(window, string * int(Severity.WARNING), begin, lambda _, index: real[index:] == 1)

    def describe(self, state: RunState, series: Series, incident: Incident) -> tuple[str, str]:
        shown = "0, as a NaN or infinite norm is printed," if incident.level == 0 else "NaN or infinite"
        return (
            f"{series.name} was {shown} in {_IN_A_ROW} records in a row from step {series.steps[incident.onset]:,}: "
            "the updates are being skipped or ruined.",
            for_overflow(state.run),
        )

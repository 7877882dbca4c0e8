"""The fp16 loss scale heading for zero: every update overflows and is skipped."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np

from ttslog.events import Topic
from ttslog.roles import Role
from ttswatch.alerts import rolling
from ttswatch.alerts.alert import Alert, Severity
from ttswatch.alerts.rule import Incident, Rule, SeriesRule, Window
from ttswatch.run.phrases import number
from ttswatch.run.run import Run
from ttswatch.run.series import Series
from ttswatch.run.state import RunState

_LOW = 4.0  # healthy runs halve and double far above this
_PLUNGE = 32
_RUINED = 1e-3
_WINDOW = 20


def _remedy(run: Run) -> str:
    return f"First {run.trainer.wording.full_precision}, and halve the batch if memory then runs out."


class AmpCollapse(SeriesRule):
    kind = "amp-collapse"
    lookback = _WINDOW + 1

    @classmethod
    def watched(cls, run: Run) -> Iterable[Series]:
        return run.with_role(Role.LOSS_SCALE)

    def judge(self, run: Run, window: Window) -> None:
        scale = window.values
        usual = rolling.lagged(rolling.median(scale, _WINDOW, 1), 1)
        plunged = (scale <= _LOW) & (scale * _PLUNGE <= usual) & (window.counts >= 5)
        severities = np.select([scale < _RUINED, plunged | (scale < 1)], [Severity.CRITICAL, Severity.WARNING], 0)
        steady = (scale > _LOW) | (rolling.lowest(scale, _WINDOW) >= 1)

        def begin(index: int) -> Incident:
            row = window.rows[index]
            return Incident(window.launch, row, row, Severity(severities[index]), usual[index], scale[index])

        self.track(window, severities, begin, lambda _, index: steady[index:])

    def describe(self, state: RunState, series: Series, incident: Incident) -> tuple[str, str]:
        origin = f" from {number(incident.before)}" if incident.before > incident.level else ""
        return (
            f"The fp16 loss scale fell{origin} to {number(incident.level)} by step {series.steps[incident.raised]:,}: "
            "updates overflow and are skipped, and NaN often follows.",
            "",
        )

    def alerts(self, state: RunState) -> Iterator[Alert]:
        log = self.series(state.run).log
        for alert in super().alerts(state):
            yield replace(alert, good_step=log.step_at(alert.position - 1) or 0, remedy=_remedy(state.run))


class SkippedUpdates(Rule):
    """For trainers that print no record for a skipped update, only the new scale."""

    def alerts(self, state: RunState) -> Iterator[Alert]:
        log = state.run.main
        launch = len(log.launches) - 1
        positions = log.tables["train"].positions
        skipped = []
        for note in reversed(log.notes_of(launch, Topic.LOSS_SCALE)):
            if len(positions) and note.position < positions[-1]:
                break
            skipped.append(note)
        if skipped and (scale := skipped[0].numbers[0]) < 1:
            severity = Severity.CRITICAL if scale < _RUINED else Severity.WARNING
            step = state.run.step
            message = f"{len(skipped):,} updates in a row overflowed, and the fp16 loss scale fell to {number(scale)}."
            position, remedy = skipped[-1].position, _remedy(state.run)
            yield Alert(
                "amp-collapse", severity, severity, launch, position, step, step, message, good_step=step, remedy=remedy
            )

"""The base of rules that watch a loss for a rise."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np

from ttslog.events import Bools, Floats
from ttslog.roles import Role
from ttswatch.alerts.alert import Alert, Severity
from ttswatch.alerts.rule import Incident
from ttswatch.alerts.rules.phased_rule import PhasedRule
from ttswatch.run.phrases import number
from ttswatch.run.run import Run
from ttswatch.run.series import Series
from ttswatch.run.state import RunState


class LossRule(PhasedRule):
    kind = "divergence"
    verb: str

    @classmethod
    def watched(cls, run: Run) -> Iterable[Series | None]:
        headline = run.headline("train") or run.headline("eval")
        return [headline] if headline and headline.role is Role.LOSS else []

    def usable(self, values: Floats) -> Bools:
        switched_on: Bools = values != 0
        return np.isfinite(values) & switched_on

    def describe(self, state: RunState, series: Series, incident: Incident) -> tuple[str, str]:
        steps, name = series.steps, f"{'Eval ' * (series.split == 'eval')}{series.name}"
        message = (
            f"{name} {self.verb} from {number(incident.before, 3)} to {number(incident.level, 3)} between steps "
            f"{steps[incident.onset]:,} and {steps[incident.raised]:,}"
        )
        if incident.cleared is not None:
            return f"{message}, and was back by step {steps[incident.cleared]:,}.", ""
        rows = series.log.rows(series.split, incident.launch)
        latest = number(series.values[series.last_rows(1, rows.start, rows.stop)[0]], 3)
        if incident.severity is Severity.WARNING:
            advice = (
                f"If eval loss rises too, go back to a checkpoint from before. {_remedy(state.run, series, incident)}"
            )
        else:
            advice = "" if state.status.ended else "Stop the run, unless it is falling again."
        return f"{message} and has not come back; it was last {latest}.", advice

    def alerts(self, state: RunState) -> Iterator[Alert]:
        series = self.series(state.run)
        for incident, alert in zip(self.incidents, super().alerts(state), strict=True):
            if alert.severity is Severity.CRITICAL:
                good_step = series.log.step_at(alert.position - 1) or 0
                yield replace(alert, good_step=good_step, remedy=_remedy(state.run, series, incident))
            else:
                yield alert


def _remedy(run: Run, series: Series, incident: Incident) -> str:
    rate = run.first(Role.LEARNING_RATE)
    value = rate.values[incident.raised] if rate and rate.table is series.table else 0
    return f"First lower the learning rate{f' (it was {number(value, 2)})' if value > 0 else ''}."

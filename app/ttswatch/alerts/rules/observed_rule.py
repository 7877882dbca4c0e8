"""The base of rules about what is seen around a run, which the log does not remember for them."""

from dataclasses import replace

from ttswatch.alerts.alert import Alert, Severity
from ttswatch.alerts.rule import Rule
from ttswatch.run.state import RunState

Trouble = tuple[Severity, str, str]  # with its message and advice


class ObservedRule(Rule):
    """What was observed is certain, so a fork of the judge shares these rules with its original."""

    kind: str
    _alerts: tuple[Alert, ...] = ()

    def trouble(self, state: RunState) -> Trouble | None:
        raise NotImplementedError

    def observe(self, state: RunState) -> None:
        log, step = state.run.main, state.run.step
        trouble = self.trouble(state) if log.launches else None
        ongoing = self._alerts[-1] if self._alerts and self._alerts[-1].active else None
        if trouble is None:
            if ongoing:
                self._alerts = (*self._alerts[:-1], replace(ongoing, current=None, cleared_step=step))
            return
        severity, message, advice = trouble
        if ongoing is None:
            position = max([log.launches[-1].position, *log.tables["train"].positions[-1:].tolist()])
            launch = len(log.launches) - 1
            self._alerts += (Alert(self.kind, severity, severity, launch, position, step, step, message, advice),)
            return
        if severity > ongoing.severity:
            ongoing = replace(ongoing, severity=severity, raised_step=step)
        self._alerts = (*self._alerts[:-1], replace(ongoing, current=severity, message=message, advice=advice))

    def alerts(self, state: RunState) -> tuple[Alert, ...]:
        return self._alerts

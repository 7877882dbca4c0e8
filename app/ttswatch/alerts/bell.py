"""Decides when to ring. Ringing itself is up to whoever shows the run."""

import math
from collections.abc import Hashable

from ttslog.events import Outcome
from ttswatch.alerts.alert import ENDING_KINDS, Alert, Severity
from ttswatch.run.state import RunState

_SAME_INCIDENT_SECONDS = 30.0  # an ending this soon after a ring is part of what rang


class Bell:
    """Remembers by run, launch, kind and onset, so that a replayed log repeats nothing."""

    def __init__(self) -> None:
        self.rung: tuple[Alert, ...] = ()
        self._handled: set[Hashable] = set()
        self._last_ring = -math.inf

    def due(self, source: str, state: RunState, alerts: list[Alert]) -> list[Alert]:
        """History never rings, so neither does anything before the log is seen to grow."""
        if not state.seen.seen_growing:
            self._handled.update(_key(source, state, alert) for alert in _worth_ringing(state, alerts) if _ends(alert))
            return []
        return [alert for alert in _worth_ringing(state, alerts) if _key(source, state, alert) not in self._handled]

    def ring(self, source: str, state: RunState, alerts: list[Alert]) -> None:
        due = self.due(source, state, alerts)
        ongoing = any(not _ends(alert) for alert in _worth_ringing(state, alerts) if alert not in due)
        recent = state.seen.now - self._last_ring < _SAME_INCIDENT_SECONDS
        news = [alert for alert in due if not (recent if _ends(alert) else ongoing)]
        self._handled.update(_key(source, state, alert) for alert in due)
        if news:
            self.rung += (max(news, key=lambda alert: alert.severity),)
            self._last_ring = state.seen.now


def _worth_ringing(state: RunState, alerts: list[Alert]) -> list[Alert]:
    launch = len(state.run.main.launches) - 1
    ended = state.status.ended and state.outcome(launch) is not Outcome.INTERRUPTED
    endings = [alert for alert in alerts if ended and _ends(alert) and alert.active][-1:]
    critical = [alert for alert in alerts if alert.current is Severity.CRITICAL and alert.launch == launch]
    return [alert for alert in critical if not _ends(alert)] + endings


def _ends(alert: Alert) -> bool:
    return alert.kind in ENDING_KINDS


def _key(source: str, state: RunState, alert: Alert) -> Hashable:
    """A launch ends once, even if a later line changes how the ending is understood."""
    return (source, len(state.run.main.launches), "ending") if _ends(alert) else (source, *alert.key)

"""What the user has seen, acknowledged and muted."""

from collections.abc import Hashable

from ttswatch.alerts.alert import Alert, Severity
from ttswatch.monitor.follower import Followed
from ttswatch.monitor.snapshot import Snapshot


class Attention:
    def __init__(self) -> None:
        self.muted: set[str] = set()
        self._acknowledged: set[Hashable] = set()
        self._heard: dict[Followed, int] = {}

    def should_ring(self, run: Followed) -> bool:
        """True once for each time that the run's monitor rings."""
        rung = run.latest.rung if run.latest else ()
        news, self._heard[run] = rung[self._heard.get(run, 0) :], len(rung)
        return any(alert.kind not in self.muted for alert in news)

    def unacknowledged(self, snapshot: Snapshot) -> list[Alert]:
        """Critical alerts that are active, or that rang and have cleared since, perhaps with nobody looking."""
        rung = {alert.key for alert in snapshot.rung}
        return [
            alert
            for alert in snapshot.alerts
            if alert.severity is Severity.CRITICAL
            and (alert.current is Severity.CRITICAL or alert.key in rung)
            and alert.kind not in self.muted
            and not self.is_acknowledged(snapshot, alert)
        ]

    def is_acknowledged(self, snapshot: Snapshot, alert: Alert) -> bool:
        return _key(snapshot, alert) in self._acknowledged

    def acknowledge(self, snapshot: Snapshot, alerts: list[Alert]) -> None:
        self._acknowledged.update(_key(snapshot, alert) for alert in alerts)


def _key(snapshot: Snapshot, alert: Alert) -> Hashable:
    """With the severity, so that an acknowledged warning still shows when it turns critical."""
    return snapshot.source, alert.key, alert.severity

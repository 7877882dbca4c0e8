"""All that a screen or a report may show."""

from dataclasses import dataclass
from functools import cached_property

from ttswatch.alerts.alert import Alert, Severity
from ttswatch.alerts.verdict import Verdict, verdict
from ttswatch.run.state import RunState
from ttswatch.sources.rawtext import RawText


@dataclass(frozen=True, eq=False)
class Snapshot:
    name: str
    source: str
    state: RunState
    alerts: list[Alert]
    raw: RawText | None = None  # of the main stream
    loading: float | None = None  # the share read so far, while there is a backlog
    rung: tuple[Alert, ...] = ()  # every alert that has rung since ttswatch started

    @property
    def health(self) -> str:
        worst = max((alert.current for alert in self.alerts if alert.current), default=Severity.INFO)
        return "ok" if worst is Severity.INFO else worst.label

    @cached_property
    def verdict(self) -> Verdict:
        return verdict(self.state, self.alerts)

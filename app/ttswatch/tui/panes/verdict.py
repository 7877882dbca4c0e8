"""The verdict in plain words, or the banner of a critical alert that nobody has acknowledged."""

from enum import Enum

from rich.style import Style

from ttswatch.alerts.alert import Alert
from ttswatch.alerts.verdict import verdict
from ttswatch.monitor.snapshot import Snapshot
from ttswatch.run.state import Status
from ttswatch.tui import palette
from ttswatch.tui.attention import Attention
from ttswatch.tui.lines import Line, fitted, span, wrapped
from ttswatch.tui.panes.pane import Pane
from ttswatch.tui.workspace import Workspace

_MOST_ROWS = 2


class Telling(Enum):
    FULL = "the verdict or the banner"
    BANNER = "only a banner, on a screen that is about something else"
    BRIEF = "only a short banner, where the explanation below says it all"
    RUNG = "only the banner of an alert that rang, on a screen that is about no one run"


class VerdictLine(Pane):
    alert: Alert | None = None  # the shown run's alert that it tells of
    pending: tuple[Snapshot, list[Alert]] | None = None  # what the banner waits to have acknowledged
    _text, _style = "", palette.PLAIN

    def show(self, workspace: Workspace, telling: Telling, width: int) -> None:
        snapshot, attention = workspace.snapshot, workspace.attention
        self.alert, self._text, self._style, self.pending = None, "", palette.PLAIN, None
        if snapshot and snapshot.loading is None and telling is not Telling.RUNG:
            self.alert, self._text, self._style = _words(snapshot, attention)
            if self.alert and self._style == palette.BANNER:
                self.pending = snapshot, attention.unacknowledged(snapshot)
                if telling is Telling.BRIEF:
                    self._text = f"{self.alert.heading}: press a to acknowledge"
            elif telling is not Telling.FULL:
                self._text = ""
        if not (self.pending and self.pending[0].rung) and (rung := workspace.rung_and_unacknowledged()):
            self.pending, self.alert, self._style = rung, None, palette.BANNER
            self._text = _banner(rung[1][-1], f" in {rung[0].name}")
        self.styles.height = len(wrapped(self._text, width - 2, _MOST_ROWS))
        self.redraw()

    def draw(self, width: int, height: int) -> list[Line]:
        rows = wrapped(self._text, width - 2, height)
        return [fitted([span(f" {row}", self._style)], width, self._style) for row in rows]


def _banner(alert: Alert, where: str = "") -> str:
    return f"CRITICAL{where}{'' if alert.active else ' (over now)'}: {alert.message}"


def _words(snapshot: Snapshot, attention: Attention) -> tuple[Alert | None, str, Style]:
    found = verdict(snapshot.state, snapshot.alerts, attention.muted) if attention.muted else snapshot.verdict
    if pending := attention.unacknowledged(snapshot):
        alert = found.alert if found.alert in pending else pending[-1]
        assert alert is not None
        return alert, _banner(alert), palette.BANNER
    if found.severity:
        return found.alert, f"{found.severity.label.title()}: {found.text}", palette.SEVERITY[found.severity]
    healthy = snapshot.state.status in (Status.RUNNING, Status.FINISHED)
    return None, found.text, palette.GOOD if healthy else palette.PLAIN

"""The verdict in plain words, or the banner of a critical alert that nobody has acknowledged."""

from rich.style import Style

from ttswatch.alerts.alert import Alert
from ttswatch.alerts.verdict import verdict
from ttswatch.monitor.snapshot import Snapshot
from ttswatch.run.state import Status
from ttswatch.tui import palette
from ttswatch.tui.attention import Attention
from ttswatch.tui.lines import Line, fitted, span, wrapped
from ttswatch.tui.pane import Pane

_MOST_ROWS = 2


class VerdictLine(Pane):
    alert: Alert | None = None  # the one that it tells of
    _text, _style = "", palette.PLAIN

    def show(self, snapshot: Snapshot, attention: Attention, width: int, brief: bool) -> None:
        """`brief` when the explanation below says it all."""
        self.alert, self._text, self._style = _words(snapshot, attention)
        if brief:
            self._text = (
                f"{self.alert.heading}: press a to acknowledge" if self.alert and self._style == palette.BANNER else ""
            )
        self.styles.height = len(wrapped(self._text, width - 2, _MOST_ROWS))
        self.redraw()

    def draw(self, width: int, height: int) -> list[Line]:
        rows = wrapped(self._text, width - 2, height)
        return [fitted([span(f" {row}", self._style)], width, self._style) for row in rows]


def _words(snapshot: Snapshot, attention: Attention) -> tuple[Alert | None, str, Style]:
    if snapshot.loading is not None:
        return None, "Reading the log…", palette.QUIET
    found = verdict(snapshot.state, snapshot.alerts, attention.muted) if attention.muted else snapshot.verdict
    if pending := attention.unacknowledged(snapshot):
        alert = found.alert if found.alert in pending else pending[-1]
        assert alert is not None
        return alert, f"CRITICAL{'' if alert.active else ' (over now)'}: {alert.message}", palette.BANNER
    if found.severity:
        return found.alert, f"{found.severity.label.title()}: {found.text}", palette.SEVERITY[found.severity]
    healthy = snapshot.state.status in (Status.RUNNING, Status.FINISHED)
    return None, found.text, palette.GOOD if healthy else palette.PLAIN

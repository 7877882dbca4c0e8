"""The alerts pane: what is active first, and under the selected one, what to do."""

from ttswatch.alerts.alert import Alert, Severity
from ttswatch.monitor.snapshot import Snapshot
from ttswatch.run.phrases import counted
from ttswatch.tui import palette
from ttswatch.tui.attention import Attention
from ttswatch.tui.lines import Line, boxed, span, wrapped
from ttswatch.tui.panes.pane import Pane

_INDENT = "    "


class AlertList(Pane):
    def __init__(self, attention: Attention) -> None:
        super().__init__()
        self._attention = attention
        self._snapshot: Snapshot | None = None
        self._alerts: list[Alert] = []
        self._chosen: tuple[int, str, int | None] | None = None
        self._told: Alert | None = None
        self._with_advice = True
        self.note = ""

    @property
    def chosen(self) -> Alert | None:
        """The selected alert, if it was the user who selected it."""
        return next((alert for alert in self._alerts if alert.key == self._chosen), None)

    @property
    def selected(self) -> Alert | None:
        return self.chosen or next(iter(self._alerts), None)

    def show(self, snapshot: Snapshot, told: Alert | None, room: tuple[int, int], with_advice: bool) -> None:
        """`told` is the alert whose message the verdict already gives; `room` is the width and the most rows."""
        self._snapshot, self._told, self._with_advice = snapshot, told, with_advice
        self._alerts = sorted(snapshot.alerts, key=lambda alert: (alert == told, alert.current or 0))[::-1]
        needed = len(self._alerts[:3]) + len(self._advice(room[0]))
        self.styles.height = 2 + max(1, min(needed, room[1] - 2))
        self.redraw()

    def forget_choice(self) -> None:
        self._chosen = None

    def move(self, by: int) -> None:
        if self.selected:
            index = self._alerts.index(self.selected) + by
            self._chosen = self._alerts[max(0, min(index, len(self._alerts) - 1))].key

    def draw(self, width: int, height: int) -> list[Line]:
        selected, room = self.selected, height - 2
        if selected is None:
            return boxed(
                [[span("Alerts", palette.STRONG)]], [[span("None.", palette.QUIET)]], width, height, note=self.note
            )
        index = self._alerts.index(selected)
        advice = self._advice(width, room - 1)
        listed = max(1, room - len(advice))
        start = max(0, index - listed + 1)
        rows: list[Line] = []
        for alert in self._alerts[start : start + listed]:
            rows.append(self._row(alert, alert is selected))
            rows += [[span(_INDENT + row)] for row in advice if alert is selected]
        title = [span("Alerts", palette.STRONG)]
        if len(self._alerts) > listed:
            title.append(
                span(f"  {index + 1} of {counted(len(self._alerts), 'alert')}; ↑↓ for the others", palette.QUIET)
            )
        return boxed([title], rows, width, height, note=self.note)

    def _advice(self, width: int, most: int | None = None) -> list[str]:
        alert = self.selected
        pressing = alert and (alert.current or 0) > Severity.INFO and alert.kind not in self._attention.muted
        wanted = self._with_advice and (pressing or self._chosen)
        return wrapped(alert.advice, width - 4 - len(_INDENT), most) if alert and wanted else []

    def _row(self, alert: Alert, selected: bool) -> Line:
        muted = alert.kind in self._attention.muted
        seen = self._snapshot and self._attention.is_acknowledged(self._snapshot, alert)
        calm = muted or not alert.active
        return [
            span("▸ " if selected else "  ", palette.KEY),
            span(
                alert.heading if alert == self._told else alert.title,
                palette.QUIET if calm else palette.SEVERITY[alert.severity],
            ),
            span(" (muted)" if muted else " (acknowledged)" if seen else "", palette.QUIET),
            span("" if alert == self._told else f"  {alert.message}", palette.QUIET if calm else palette.PLAIN),
        ]

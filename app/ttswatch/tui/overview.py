"""The first screen."""

from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical
from textual.screen import Screen

from ttswatch.monitor.snapshot import Snapshot
from ttswatch.tui.alert_list import AlertList
from ttswatch.tui.attention import Attention
from ttswatch.tui.charts.of_run import RunCharts
from ttswatch.tui.charts.pane import ChartPane
from ttswatch.tui.explanation import Explanation
from ttswatch.tui.header import Header
from ttswatch.tui.keys import Footer
from ttswatch.tui.verdict import VerdictLine

_ONE_ROW_HEADER = 160  # columns
_SIDE_CHARTS = 76
_ROWS_FOR_SIDE_CHARTS = (0, 30, 48)
_LOWER_CHARTS = 20


class Overview(Screen[None]):
    def __init__(self, attention: Attention) -> None:
        super().__init__()
        self._attention = attention
        self._snapshot: Snapshot | None = None
        self._charted: object = None
        self.alerts, self.footer = AlertList(attention), Footer()
        self._header, self._verdict, self._explanation = Header(), VerdictLine(), Explanation()
        self._headline = ChartPane("headline")
        self._side = [ChartPane() for _ in _ROWS_FOR_SIDE_CHARTS]
        self._lower = [ChartPane(name) for name in ("rate", "timing", "gradient")]
        self._side_box, self._lower_box = Vertical(*self._side, id="side"), Horizontal(*self._lower, id="lower")
        self._upper_box = Horizontal(self._headline, self._side_box, id="upper")

    def compose(self) -> ComposeResult:
        yield from (self._header, self._verdict, self._explanation, self._upper_box, self._lower_box)
        yield from (self.alerts, self.footer)

    def on_resize(self) -> None:
        if self._snapshot:
            self.show(self._snapshot)

    def show(self, snapshot: Snapshot) -> None:
        self._snapshot = self._header.snapshot = self._explanation.snapshot = snapshot
        width, height = self.app.size
        curves = snapshot.state.run.step is not None
        self._header.styles.height = 1 if width >= _ONE_ROW_HEADER or not curves else 2
        self._explanation.display, self._upper_box.display = not curves, curves
        self._lower_box.display = curves and height >= _LOWER_CHARTS
        self._verdict.show(snapshot, self._attention, width, brief=not curves)
        self.alerts.show(snapshot, self._verdict.alert if curves else None, (width, max(3, height // 4)), curves)
        self.alerts.display = curves or any(alert != snapshot.verdict.alert for alert in snapshot.alerts)
        for pane in (self._header, self._explanation, self.footer):
            pane.redraw()
        charted = snapshot.state.run, [(alert.key, alert.severity) for alert in snapshot.alerts], width, height
        if curves and charted != self._charted:
            self._charted = charted
            self._show_charts(RunCharts(snapshot), width, height)

    def _show_charts(self, charts: RunCharts, width: int, height: int) -> None:
        room = sum(height >= rows for rows in _ROWS_FOR_SIDE_CHARTS) if width >= _SIDE_CHARTS else 0
        names = charts.other_losses()[:room]
        self._side_box.display = bool(names)
        self._headline.show(charts.headline())
        for index, pane in enumerate(self._side):
            pane.show(charts.loss(names[index]) if index < len(names) else None)
        for pane, chart in zip(self._lower, (charts.learning_rate, charts.timing, charts.gradient_norm), strict=True):
            pane.show(chart())

"""A chart as a widget."""

from ttswatch.tui.charts.canvas import Canvas
from ttswatch.tui.charts.chart import Chart
from ttswatch.tui.lines import Line
from ttswatch.tui.pane import Pane


class ChartPane(Pane):
    def __init__(self, id: str | None = None) -> None:
        super().__init__(id)
        self._chart: Chart | None = None
        self._canvas = Canvas()

    def show(self, chart: Chart | None) -> None:
        self._chart, self.display = chart, chart is not None
        self.redraw()

    def draw(self, width: int, height: int) -> list[Line]:
        return self._canvas.draw(self._chart, width, height) if self._chart else []

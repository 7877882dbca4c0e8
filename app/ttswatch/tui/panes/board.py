"""Any number of charts as one widget, which starts faster than a widget for each."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from textual.geometry import Offset, Region

from ttswatch.tui import palette
from ttswatch.tui.charts.canvas import Canvas
from ttswatch.tui.charts.chart import Chart, Framing
from ttswatch.tui.lines import Line, fitted, span
from ttswatch.tui.panes.pane import Pane


class Placed(NamedTuple):
    chart: Chart
    framing: Framing
    region: Region


class Scene(NamedTuple):
    charts: Sequence[Placed] = ()  # they tile the board from its left edge, with no gaps
    cursor: float | None = None
    focused: str | None = None
    empty: str = ""


class Board(Pane):
    def __init__(self, arrange: Callable[[int, int], Scene]) -> None:
        super().__init__()
        self._arrange = arrange
        self._canvases: dict[tuple[str, Region], Canvas] = {}
        self.scene = Scene()

    def draw(self, width: int, height: int) -> list[Line]:
        self.scene = scene = self._arrange(width, height)
        if not scene.charts:
            return [*[[]] * (height // 2), fitted([span(scene.empty.center(width), palette.QUIET)], width)]
        places = [(each.chart.key, each.region) for each in scene.charts]
        self._canvases = {place: self._canvases.get(place) or Canvas() for place in places}
        rows: list[Line] = [[] for _ in range(height)]
        for chart, framing, region in sorted(scene.charts, key=lambda each: each.region.x):
            canvas = self._canvases[chart.key, region]
            lines = canvas.draw(chart, framing, *region.size, scene.cursor, chart.key == scene.focused)
            for row, line in zip(rows[region.y : region.bottom], lines, strict=False):
                row += line
        return rows

    def under(self, pointer: Offset) -> Placed | None:
        return next((each for each in self.scene.charts if each.region.contains_point(pointer)), None)

    def columns(self, placed: Placed) -> range:
        """Those of the board that hold the chart's curves."""
        cells = self._canvases.get((placed.chart.key, placed.region), Canvas()).plot_cells(placed.region.width)
        return range(placed.region.x + cells.start, placed.region.x + cells.stop)


def tiles(region: Region, across: Sequence[int] = (1,), down: Sequence[int] = (1,)) -> list[Region]:
    """`region` cut in the given proportions, row by row."""

    def cuts(start: int, length: int, shares: Sequence[int]) -> list[tuple[int, int]]:
        edges = [start + length * sum(shares[:count]) // (sum(shares) or 1) for count in range(len(shares) + 1)]
        return [(edges[index], edges[index + 1] - edges[index]) for index in range(len(shares))]

    return [
        Region(x, y, width, height)
        for y, height in cuts(region.y, region.height, down)
        for x, width in cuts(region.x, region.width, across)
    ]

"""Draws a chart in its box."""

from typing import NamedTuple

import numpy as np
from rich.segment import Segment
from rich.style import Style

from ttswatch.tui import palette
from ttswatch.tui.charts.axes import Axis, value_axis
from ttswatch.tui.charts.braille import DOTS_WIDE
from ttswatch.tui.charts.chart import Chart, Curve, Framing
from ttswatch.tui.charts.cursor import readout
from ttswatch.tui.charts.grid import Grid
from ttswatch.tui.charts.plot import Plot, rows_of
from ttswatch.tui.charts.rulers import ticks_of
from ttswatch.tui.charts.scales import Scale, log_scale
from ttswatch.tui.charts.thinning import Buckets, thin
from ttswatch.tui.lines import Line, boxed, restyled, span, top_border, width_of

_SMALLEST = 16, 4
_ROWS_FOR_MARKS = 8
_CELLS_PER_TICK = 8


class _Drawing(NamedTuple):
    of: tuple[Chart, Framing, int, int]
    rows: list[Line]  # the plot's cells, without labels or edges
    labels: dict[int, str]
    scale: Scale
    with_marks: bool


class Canvas:
    """One per chart. It keeps its last drawing, so the cursor and the focus cost no plotting."""

    def __init__(self) -> None:
        self._plot = Plot()
        self._label_width = 4
        self._drawing: _Drawing | None = None

    def plot_cells(self, width: int) -> range:
        """The columns of a box this wide that hold the curves."""
        return range(2 + self._label_width, max(3 + self._label_width, width - 1))

    def draw(
        self,
        chart: Chart,
        framing: Framing,
        width: int,
        height: int,
        cursor: float | None = None,
        focused: bool = False,
    ) -> list[Line]:
        border = palette.FOCUS if focused else palette.FAINT
        titles = chart.titles if cursor is None or not chart.curves else readout(chart, cursor)
        if focused:
            titles = [[*restyled(title[:1], palette.SELECTED), *title[1:]] for title in titles]
        if not chart.curves or width < _SMALLEST[0] or height < _SMALLEST[1]:
            note = "too small to draw" if chart.curves else chart.absence
            rows: list[Line] = [*[[]] * ((height - 3) // 2), [span(note.center(width - 4), palette.QUIET)]]
            return boxed(titles, rows, width, height, border)
        if self._drawing is None or self._drawing.of != (chart, framing, width, height):
            self._drawing = self._draw(chart, framing, width, height)
        _, rows, labels, scale, with_marks = self._drawing
        cells = self.plot_cells(width)
        if cursor is not None and framing.x.low <= cursor <= framing.x.high:
            rows = [_with_cursor(row, _cell(cursor, framing.x, len(cells))) for row in rows]
        edge = Segment("│", border)
        body = [
            [edge, Segment(labels.get(y, "").rjust(self._label_width) + " ", palette.QUIET), *row, edge]
            for y, row in enumerate(rows)
        ]
        if tag := scale.name or "all" * (framing.whole and not chart.whole):
            titles = [[title[0], span(f" ({tag})", palette.KEY), *title[1:]] for title in titles]
        if with_marks and cursor is None:
            titles = [[*titles[0], *_legend(chart)], *titles]
        ticks = ticks_of(chart.curves[0].ruler.measure, framing.x, max(2, len(cells) // _CELLS_PER_TICK))
        return [top_border(titles, width, border), *body, _bottom_border(ticks, framing.x, cells, border)]

    def _draw(self, chart: Chart, framing: Framing, width: int, height: int) -> _Drawing:
        """The labels' width decides the buckets, which decide the labels. It only grows, so this ends."""
        with_marks = chart.marks is not None and height >= _ROWS_FOR_MARKS
        high = height - 2 - with_marks
        from_zero = chart.from_zero and not (framing.logarithmic or framing.zoomed)
        while True:
            self._label_width = min(self._label_width, width // 2)
            wide = len(self.plot_cells(width))
            curves = [_thin(curve, framing.x, wide * DOTS_WIDE) for curve in chart.curves]
            scale = log_scale(curves) if framing.logarithmic else Scale()
            curves = [scale.buckets(each) for each in curves]
            axis = value_axis(curves, chart.whole or framing.whole, from_zero)
            ticks = scale.ticks(axis, max(2, high // 2 if high < 12 else high // 3 + 1))
            rows = rows_of(np.array([tick for tick, _ in ticks]), axis, high).tolist()
            labels = {row: label[: width // 2] for row, (_, label) in zip(rows, ticks, strict=True)}
            if not any(len(each.columns) for each in curves):
                labels = {}
            needed = max(map(len, labels.values()), default=0)
            if needed <= self._label_width:
                break
            self._label_width = needed
        grid = Grid(wide, high, with_marks)
        self._plot.paint(
            grid, list(zip(chart.curves, curves, strict=True)), axis, 0 if chart.whole else framing.smoothing
        )
        if with_marks:
            _paint_marks(grid, chart, framing.x)
        return _Drawing((chart, framing, width, height), grid.rows(), labels, scale, with_marks)


def _thin(curve: Curve, x: Axis, columns: int) -> Buckets:
    buckets = thin(curve.track, curve.ruler.steps_at(np.linspace(*x, columns + 1)))
    return buckets._replace(low=buckets.mean, high=buckets.mean) if curve.means_only else buckets


def _cell(place: float, x: Axis, width: int) -> int:
    return min(width - 1, int(x.share(place) * width + 1e-9))


def _with_cursor(row: Line, cell: int) -> Line:
    """A bar where the cell is empty. Elsewhere the curve stays, in the cursor's style."""
    for index, (text, style, _) in enumerate(row):
        if cell < len(text):
            under = Segment("┊" if text[cell] == " " else text[cell], palette.CURSOR)
            return [
                *row[:index],
                Segment(text[:cell], style),
                under,
                Segment(text[cell + 1 :], style),
                *row[index + 1 :],
            ]
        cell -= len(text)
    return row


def _paint_marks(grid: Grid, chart: Chart, x: Axis) -> None:
    (row, width), ruler = grid.plot_shape, chart.curves[0].ruler
    for mark, steps in (chart.marks or {}).items():
        symbol, _, style = mark.value
        cells = {_cell(place, x, width) for place in map(ruler.place, steps) if x.low <= place <= x.high}
        grid.put((row, sorted(cells)), symbol, style)


def _legend(chart: Chart) -> Line:
    shown = [mark.value for mark, steps in (chart.marks or {}).items() if steps]
    return [
        part for symbol, word, style in shown for part in (span(f"  {symbol}", style), span(f" {word}", palette.QUIET))
    ]


def _bottom_border(ticks: list[tuple[float, str]], x: Axis, cells: range, style: Style) -> Line:
    line = [Segment("╰", style)]
    for tick, text in ticks:
        label, used = f" {text} ", width_of(line)
        start = min(cells.start + _cell(tick, x, len(cells)) - len(label) // 2, cells.stop - len(label))
        if start > used:
            line += [Segment("─" * (start - used), style), Segment(label, palette.QUIET)]
    return [*line, Segment(f"{'─' * (cells.stop - width_of(line))}╯", style)]

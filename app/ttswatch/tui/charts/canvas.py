"""Draws a chart in its box."""

from collections import defaultdict

import numpy as np
from rich.segment import Segment

from ttslog.events import Bools, Floats, Ints
from ttswatch.tui import palette
from ttswatch.tui.charts.axes import Axis, step_label, value_axis, value_labels
from ttswatch.tui.charts.braille import BLANK, DOTS_HIGH, DOTS_WIDE, BrailleLine
from ttswatch.tui.charts.chart import Chart, Curve, Look
from ttswatch.tui.charts.grid import Grid
from ttswatch.tui.charts.thinning import Buckets, smoothed, thin
from ttswatch.tui.lines import Line, boxed, span, top_border, width_of

_SMALLEST = 16, 4
_ROWS_FOR_MARKS = 8
_CELLS_PER_DOT = 6
_CELLS_PER_TICK = 8
_STYLES = {
    Look.SMOOTHED: (palette.LINE, palette.BAND),
    Look.RAW: (palette.LINE, palette.BAND),
    Look.SECOND: (palette.SECOND_LINE, palette.SECOND_BAND),
}


class Canvas:
    """One per pane: it keeps the lines that it drew last, so as to redraw only their ends."""

    def __init__(self) -> None:
        self._lines: dict[tuple[int, bool], BrailleLine] = defaultdict(BrailleLine)
        self._label_width = 4

    def draw(self, chart: Chart, width: int, height: int) -> list[Line]:
        if not chart.curves or width < _SMALLEST[0] or height < _SMALLEST[1]:
            note = "too small to draw" if chart.curves else chart.absence
            rows: list[Line] = [*[[]] * ((height - 3) // 2), [span(note.center(width - 4), palette.QUIET)]]
            return boxed(chart.titles, rows, width, height)
        with_marks = chart.marks is not None and height >= _ROWS_FOR_MARKS
        rows_high = height - 2 - with_marks
        curves, axis, labels = self._fit(chart, width, rows_high)
        gutter = self._label_width + 1
        grid = Grid(width - 2 - gutter, rows_high, with_marks)
        self._paint_curves(grid, chart, curves, axis)
        if with_marks:
            _paint_marks(grid, chart)
        edge = Segment("│", palette.FAINT)
        body = [
            [edge, Segment(labels.get(y, "").rjust(gutter - 1) + " ", palette.QUIET), *row, edge]
            for y, row in enumerate(grid.rows())
        ]
        titles = [[*chart.titles[0], *_legend(chart)], *chart.titles] if with_marks else chart.titles
        return [top_border(titles, width), *body, _step_border(chart.steps, width, gutter)]

    def _fit(self, chart: Chart, width: int, height: int) -> tuple[list[Buckets], Axis, dict[int, str]]:
        """The labels' width decides the buckets, which decide the labels. It only grows, so this ends."""
        while True:
            self._label_width = min(self._label_width, width // 2)
            columns = (width - 3 - self._label_width) * DOTS_WIDE
            curves = [_thin(curve, chart.steps, columns) for curve in chart.curves]
            axis = value_axis(curves, chart.whole, chart.from_zero)
            ticks = axis.ticks(max(2, height // 2 if height < 12 else height // 3 + 1))
            rows = (height - 1 - _dots(np.array(ticks), axis, height) // DOTS_HIGH).tolist()
            labels = {row: label[: width // 2] for row, label in zip(rows, value_labels(ticks), strict=True)}
            needed = max(map(len, labels.values()), default=0)
            if needed <= self._label_width:
                return curves, axis, labels
            self._label_width = needed

    def _paint_curves(self, grid: Grid, chart: Chart, curves: list[Buckets], axis: Axis) -> None:
        """Bands go under lines. A cell has one colour, so two lines that share cells take turns."""
        height, width = grid.plot_shape
        lines = []
        for index, (curve, buckets) in enumerate(zip(chart.curves, curves, strict=True)):
            line_style, band_style = _STYLES[curve.look]
            crowded = curve.look is Look.SECOND and buckets.counts.sum() > 2 * len(buckets.counts)
            mean = smoothed(buckets, *axis) if curve.look is Look.SMOOTHED or crowded else None
            cells = self._lines[index, False].draw(_band(buckets, axis, height), width, height)
            if mean is not None:
                grid.overlay(cells, cells != BLANK, band_style)
                points = _points(buckets, buckets.columns, _dots(mean, axis, height))
                cells = self._lines[index, True].draw(points, width, height)
            lines.append((cells, line_style))
        taken = np.zeros((height, width), bool)
        for cells, style in lines:
            grid.overlay(cells, (cells != BLANK) & ~(taken & (np.arange(width) % 4 < 2)), style)
            taken |= cells != BLANK
        for curve, buckets in zip(chart.curves, curves, strict=True):
            if curve.look is Look.SECOND and len(buckets.columns):
                _paint_name(grid, curve.name, buckets, axis, taken)
        for buckets in curves:
            grid.put((0, buckets.columns[buckets.high > axis.high] // DOTS_WIDE), "▲", palette.WARNING)
            grid.put((height - 1, buckets.columns[buckets.low < axis.low] // DOTS_WIDE), "▼", palette.WARNING)
        for buckets in curves:
            grid.put((0, buckets.broken // DOTS_WIDE), "×", palette.BAD)


def _thin(curve: Curve, steps: Axis, columns: int) -> Buckets:
    buckets = thin(curve.steps, curve.values, *steps, columns)
    return buckets._replace(low=buckets.mean, high=buckets.mean) if curve.means_only else buckets


def _paint_name(grid: Grid, name: str, buckets: Buckets, axis: Axis, taken: Bools) -> None:
    """Colour alone must not tell a second curve from the first: it gets its name, and dots if its points are few."""
    height, width = grid.plot_shape
    rows, cells = height - 1 - _dots(buckets.mean, axis, height) // DOTS_HIGH, buckets.columns // DOTS_WIDE
    if len(cells) * _CELLS_PER_DOT <= width:
        grid.put((rows, cells), "•", palette.SECOND_LINE)
    start = max(0, int(cells[-1]) + 1 - len(name))
    for row in (rows[-1] - 1, rows[-1] + 1, rows[-1] - 2):
        if 0 <= row < height and start + len(name) <= width and not taken[row, start : start + len(name)].any():
            grid.put((row, slice(start, start + len(name))), name, palette.SECOND_LINE)
            return


def _dots(values: Floats, axis: Axis, height: int) -> Ints:
    shares = (np.clip(values, *axis) - axis.low) / (axis.high - axis.low)
    dots: Ints = np.rint(shares * (height * DOTS_HIGH - 1)).astype(np.int64)
    return dots


def _points(buckets: Buckets, columns: Ints, dots: Ints) -> Ints:
    """A line is not drawn across columns that hold nothing but NaN."""
    gaps_before = np.searchsorted(np.setdiff1d(buckets.broken, buckets.columns), columns)
    return np.stack([columns, dots, np.diff(gaps_before, prepend=-1) == 0], axis=1)


def _band(buckets: Buckets, axis: Axis, height: int) -> Ints:
    """Through each column's lowest and highest value, in the direction that the curve is going."""
    ends = np.stack([buckets.low, buckets.high], axis=1)
    falling = np.diff(buckets.mean, prepend=np.inf) < 0
    ends[falling] = ends[falling, ::-1]
    points = _points(buckets, np.repeat(buckets.columns, 2), _dots(ends.ravel(), axis, height))
    distinct: Ints = points[np.diff(points[:, :2], axis=0, prepend=-1).any(axis=1)]
    return distinct


def _cell(step: float, steps: Axis, width: int) -> int:
    return min(width - 1, int(steps.share(step) * width))


def _paint_marks(grid: Grid, chart: Chart) -> None:
    row, width = grid.plot_shape
    for mark, steps in (chart.marks or {}).items():
        symbol, _, style = mark.value
        cells = {_cell(step, chart.steps, width) for step in steps if chart.steps.low <= step <= chart.steps.high}
        grid.put((row, sorted(cells)), symbol, style)


def _legend(chart: Chart) -> Line:
    shown = [mark.value for mark, steps in (chart.marks or {}).items() if steps]
    return [
        part for symbol, word, style in shown for part in (span(f"  {symbol}", style), span(f" {word}", palette.QUIET))
    ]


def _step_border(steps: Axis, width: int, gutter: int) -> Line:
    line = [Segment("╰", palette.FAINT)]
    cells = width - 2 - gutter
    for tick in steps.ticks(max(2, cells // _CELLS_PER_TICK)):
        label = f" {step_label(tick)} "
        start = min(1 + gutter + _cell(tick, steps, cells) - len(label) // 2, width - 1 - len(label))
        if start > width_of(line) and tick == int(tick):
            line += [Segment("─" * (start - width_of(line)), palette.FAINT), Segment(label, palette.QUIET)]
    return [*line, Segment(f"{'─' * (width - 1 - width_of(line))}╯", palette.FAINT)]

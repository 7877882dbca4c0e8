"""Paints curves onto a grid of cells."""

from collections import defaultdict
from collections.abc import Sequence

import bottleneck
import numpy as np

from ttslog.events import Bools, Floats, Ints
from ttswatch.tui import palette
from ttswatch.tui.charts.axes import Axis
from ttswatch.tui.charts.braille import BLANK, DOTS_HIGH, DOTS_WIDE, BrailleLine
from ttswatch.tui.charts.chart import Curve, Look
from ttswatch.tui.charts.grid import Grid
from ttswatch.tui.charts.thinning import Buckets, smoothed

_CELLS_PER_DOT = 6
_SPIKE = 5  # times a column's usual reach from the mean
_NAMED = (Look.SECOND, Look.PLANNED, Look.COMPARED)


class Plot:
    """Keeps the lines that it drew last, so as to redraw only their ends."""

    def __init__(self) -> None:
        self._lines: dict[tuple[int, bool], BrailleLine] = defaultdict(BrailleLine)

    def paint(self, grid: Grid, curves: Sequence[tuple[Curve, Buckets]], axis: Axis, smoothing: int) -> None:
        """Bands go under lines. A cell has one colour, so lines that share cells take turns."""
        height, width = grid.plot_shape
        lines = []
        for index, (curve, buckets) in enumerate(curves):
            mean = smoothed(buckets, *axis, smoothing) if _is_smoothed(curve, buckets) else None
            cells = self._lines[index, False].draw(_raw_points(curve, buckets, mean, axis, height), width, height)
            if mean is not None:
                bands = {Look.SMOOTHED: palette.BAND, Look.SECOND: palette.SECOND_BAND}
                grid.overlay(cells, cells != BLANK, bands.get(curve.look, curve.style))
                points = _points(buckets, buckets.columns, dots(mean, axis, height))
                cells = self._lines[index, True].draw(points, width, height)
            lines.append((cells, curve))
        sharing = np.zeros((height, width), int)
        for cells, curve in lines:
            turn = (np.arange(width) // 2 % (sharing + 1) == sharing) & (curve.look is not Look.PLANNED)
            grid.overlay(cells, (cells != BLANK) & (turn | (sharing == 0)), curve.style)
            sharing += cells != BLANK
        taken = sharing > 0
        for _, buckets in curves:
            taken[0, np.append(buckets.broken, buckets.columns[buckets.high > axis.high]) // DOTS_WIDE] = True
        for curve, buckets in curves:
            if curve.look in _NAMED and len(buckets.columns):
                _paint_name(grid, curve, buckets, axis, taken)
            elif len(buckets.columns) == 1:  # one braille dot alone is easily missed
                grid.put((rows_of(buckets.mean, axis, height), buckets.columns // DOTS_WIDE), "•", curve.style)
        logged = [buckets for curve, buckets in curves if curve.look is not Look.PLANNED]
        for buckets in logged:
            grid.put((0, buckets.columns[buckets.high > axis.high] // DOTS_WIDE), "▲", palette.WARNING)
            grid.put((height - 1, buckets.columns[buckets.low < axis.low] // DOTS_WIDE), "▼", palette.WARNING)
        for buckets in logged:
            grid.put((0, buckets.broken // DOTS_WIDE), "×", palette.BAD)


def dots(values: Floats, axis: Axis, height: int) -> Ints:
    shares = (np.clip(values, *axis) - axis.low) / (axis.high - axis.low)
    heights: Ints = np.rint(shares * (height * DOTS_HIGH - 1)).astype(np.int64)
    return heights


def rows_of(values: Floats, axis: Axis, height: int) -> Ints:
    rows: Ints = height - 1 - dots(values, axis, height) // DOTS_HIGH
    return rows


def _is_smoothed(curve: Curve, buckets: Buckets) -> bool:
    crowded = buckets.counts.sum() > 2 * len(buckets.counts)
    return curve.look in (Look.SMOOTHED, Look.COMPARED) or (curve.look is Look.SECOND and crowded)


def _raw_points(curve: Curve, buckets: Buckets, mean: Floats | None, axis: Axis, height: int) -> Ints:
    if curve.look is Look.PLANNED:
        points = _points(buckets, buckets.columns, dots(buckets.mean, axis, height))
        points[:, 2] = False
        return points.compress(buckets.columns % 2 == 0, axis=0)
    if curve.look is Look.COMPARED and mean is not None:
        reach = np.maximum(buckets.high - mean, mean - buckets.low)
        spikes = np.flatnonzero(reach > _SPIKE * bottleneck.median(reach))
        ends = np.stack([np.minimum(buckets.low, mean), np.maximum(buckets.high, mean)], axis=1)[spikes]
        joined = np.tile([0, 1], len(spikes))
        return np.stack([np.repeat(buckets.columns[spikes], 2), dots(ends.ravel(), axis, height), joined], axis=1)
    return _band(buckets, axis, height)


def _paint_name(grid: Grid, curve: Curve, buckets: Buckets, axis: Axis, taken: Bools) -> None:
    """Colour alone must not tell curves apart: each gets its name, and dots if its points are few."""
    height, width = grid.plot_shape
    rows, cells = rows_of(buckets.mean, axis, height), buckets.columns // DOTS_WIDE
    if len(cells) * _CELLS_PER_DOT <= width and curve.look is not Look.PLANNED:
        grid.put((rows, cells), "•", curve.style)
    length, end = len(curve.name), int(cells[-1]) + 1
    beside = [(rows[-1], end + gap) for gap in (0, 1, 2)] * (curve.look is Look.COMPARED)
    for row, start in (*beside, *((rows[-1] + shift, max(0, end - length)) for shift in (-1, 1, -2, 2))):
        if 0 <= row < height and start + length <= width and not taken[row, start : start + length].any():
            grid.put((row, slice(start, start + length)), curve.name, curve.style)
            taken[row, start : start + length] = True
            return


def _points(buckets: Buckets, columns: Ints, heights: Ints) -> Ints:
    """A line is not drawn across columns that hold nothing but NaN."""
    gaps_before = np.searchsorted(np.setdiff1d(buckets.broken, buckets.columns, assume_unique=True), columns)
    return np.stack([columns, heights, np.diff(gaps_before, prepend=-1) == 0], axis=1)


def _band(buckets: Buckets, axis: Axis, height: int) -> Ints:
    """Through each column's lowest and highest value, in the direction that the curve is going."""
    ends = np.stack([buckets.low, buckets.high], axis=1)
    falling = np.diff(buckets.mean, prepend=np.inf) < 0
    ends[falling] = ends[falling, ::-1]
    points = _points(buckets, np.repeat(buckets.columns, 2), dots(ends.ravel(), axis, height))
    distinct: Ints = points[np.diff(points[:, :2], axis=0, prepend=-1).any(axis=1)]
    return distinct

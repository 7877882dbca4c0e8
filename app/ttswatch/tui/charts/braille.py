"""Lines as braille cells. The only module that knows plotext.

plotext is given nothing but whole dots inside the canvas: one NaN, or one point far outside its limits, makes it
allocate gigabytes and abort. Limits and ticks are chosen elsewhere for the same reason.
"""

from typing import TypeAlias

import numpy as np
import plotext

from ttslog.events import Ints

Cells: TypeAlias = np.ndarray[tuple[int, ...], np.dtype[np.uint32]]
DOTS_WIDE, DOTS_HIGH = 2, 4
BLANK = ord(" ")
_STRIP = 56  # columns plotted at once; plotext takes megabytes for a wide chart
_MIDDLE = 0.4871  # of a dot; from 0.5, lines would hit the edges of dots exactly, and round either way

plotext.terminal.limit(False, False)


class BrailleLine:
    """Remembers its last drawing, since a new record changes only the end of a line."""

    def __init__(self) -> None:
        self._points: Ints = np.empty((0, 3), np.int64)
        self._cells: Cells = np.empty((0, 0), np.uint32)

    def draw(self, points: Ints, width: int, height: int) -> Cells:
        """Each point is x, y (in dots from the bottom left; x never falls) and whether to join it to the last."""
        points = np.clip(points, 0, [width * DOTS_WIDE - 1, height * DOTS_HIGH - 1, 1])
        if self._cells.shape != (height, width):
            self._points, self._cells = points[:0], np.full((height, width), BLANK, np.uint32)
        shared = min(len(points), len(self._points))
        differing = np.flatnonzero((points[:shared] != self._points[:shared]).any(axis=1))
        same = int(differing[0]) if len(differing) else shared
        if not same == len(points) == len(self._points):
            stale = int(points[same - 1, 0]) // DOTS_WIDE if same else 0
            self._cells[:, stale:] = BLANK
            self._points = points
            for start in range(stale, points[-1, 0] // DOTS_WIDE + 1, _STRIP) if len(points) else ():
                self._draw_strip(start)
        return self._cells

    def _draw_strip(self, start: int) -> None:
        """With the points just outside it, and only as large as they need."""
        first, end = self._points[:, 0].searchsorted([start * DOTS_WIDE, (start + _STRIP) * DOTS_WIDE])
        points = self._points[max(0, first - 1) : end + 1]
        cells = points[:, :2] // [DOTS_WIDE, DOTS_HIGH]
        (left, bottom), (right, top) = cells.min(axis=0).tolist(), (cells.max(axis=0) + 1).tolist()
        part = _plot(points - [left * DOTS_WIDE, bottom * DOTS_HIGH, 0], right - left, top - bottom)
        shown = range(max(left, start), min(right, start + _STRIP))
        if shown:
            rows = slice(len(self._cells) - top, len(self._cells) - bottom)
            self._cells[rows, shown.start : shown.stop] = part[:, shown.start - left : shown.stop - left]


def _plot(points: Ints, width: int, height: int) -> Cells:
    figure = plotext.figure
    figure.clear()
    figure.plot_size(width, height)
    figure.axes(False)
    for axis, dots in (("x", width * DOTS_WIDE), ("y", height * DOTS_HIGH)):
        figure.ruler(axis).frequency(0).alignment(lim="edge").lim(0, dots)
    signal = figure.signal((points[:, 0] + _MIDDLE).tolist(), (points[:, 1] + _MIDDLE).tolist(), marker="braille")
    for index in np.flatnonzero(points[1:, 2]).tolist():
        signal.line(index + 1)
    signal._get_unique_pixels = list  # colours are not used, and listing them is a third of the drawing
    figure.draw(signal)
    rows = figure.build().string(colorless=True).split("\n")[:height]
    text = "".join(row.ljust(width) for row in rows)
    return np.frombuffer(text.encode("utf-32-le"), np.uint32).reshape(height, width)

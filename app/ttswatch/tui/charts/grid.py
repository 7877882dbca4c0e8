"""Cells with a style each, painted in layers."""

from typing import Any

import numpy as np
from rich.segment import Segment
from rich.style import Style

from ttslog.events import Bools
from ttswatch.tui import palette
from ttswatch.tui.charts.braille import BLANK, Cells
from ttswatch.tui.lines import Line


class Grid:
    """The plot's cells and, if asked for, one more row below them."""

    def __init__(self, width: int, height: int, extra_row: bool) -> None:
        self.plot_shape = height, width
        self._cells: Cells = np.full((height + extra_row, width), BLANK, np.uint32)
        self._styles = np.zeros(self._cells.shape, np.uint8)
        self._known: list[Style] = [palette.PLAIN]

    def put(self, where: tuple[Any, ...], cells: Cells | str, style: Style) -> None:
        """`where` is a numpy index: rows, then columns."""
        if style not in self._known:
            self._known.append(style)
        self._cells[where] = [ord(each) for each in cells] if isinstance(cells, str) else cells
        self._styles[where] = self._known.index(style)

    def overlay(self, cells: Cells, shown: Bools, style: Style) -> None:
        self.put(np.nonzero(shown), cells[shown], style)

    def rows(self) -> list[Line]:
        rows = []
        for cells, styles in zip(self._cells, self._styles, strict=True):
            text = cells.tobytes().decode("utf-32-le")
            # A blank takes the style before it, which saves escape codes.
            inked = np.flatnonzero(cells != BLANK)
            starts = inked[np.diff(styles[inked], prepend=-1) != 0].tolist() or [0]
            spans = zip([0, *starts[1:]], [*starts[1:], len(text)], starts, strict=True)
            rows.append([Segment(text[start:end], self._known[styles[first]]) for start, end, first in spans])
        return rows

"""A widget that repaints only the cells that changed. Textual itself does not compare frames."""

import numpy as np
from textual.geometry import Region
from textual.strip import Strip
from textual.widget import Widget

from ttslog.events import Ints
from ttswatch.tui.lines import Line, width_of

_CELLS_PER_JUMP = 10  # moving the terminal's cursor costs about as much as sending these again


class Pane(Widget):
    ALLOW_SELECT = False

    def __init__(self, id: str | None = None) -> None:
        super().__init__(id=id)
        self._lines: list[Line] = []

    def draw(self, width: int, height: int) -> list[Line]:
        raise NotImplementedError

    def redraw(self) -> None:
        width, height = self.size
        old, self._lines = self._lines, self.draw(width, height) if width > 0 and height > 0 else []
        if len(old) != len(self._lines):
            self.refresh()
            return
        changed = [
            Region(start, y, end - start, 1)
            for y, (before, after) in enumerate(zip(old, self._lines, strict=True))
            if before != after
            for start, end in _changes(before, after, width)
        ]
        if changed:
            self.refresh(*changed)

    def on_resize(self) -> None:
        self.redraw()

    def render_line(self, y: int) -> Strip:
        return Strip(self._lines[y] if y < len(self._lines) else []).adjust_cell_length(
            self.size.width, self.rich_style
        )


def _changes(before: Line, after: Line, width: int) -> list[tuple[int, int]]:
    old, new = _cells(before, width), _cells(after, width)
    if old is None or new is None:
        return [(0, width)]
    spans: list[tuple[int, int]] = []
    for cell in np.flatnonzero(old != new).tolist():
        start = spans.pop()[0] if spans and cell - spans[-1][1] < _CELLS_PER_JUMP else cell
        spans.append((start, cell + 1))
    return spans


def _cells(line: Line, width: int) -> Ints | None:
    """A number for each cell's look. None for a row with characters that are not one cell wide."""
    text = "".join([segment.text for segment in line])
    if len(text) != width_of(line) or len(text) > width:
        return None
    cells = np.frombuffer(text.ljust(width).encode("utf-32-le"), np.uint32).astype(np.int64)
    styles = [*(hash(segment.style) for segment in line), 0]
    filled = [*(bool(style and (style.reverse or style.bgcolor)) for _, style, _ in line), False]
    lengths = [*(len(segment.text) for segment in line), width - len(text)]
    shows_style = np.repeat(filled, lengths) | (cells != ord(" "))
    looks: Ints = cells ^ (np.repeat(np.array(styles, np.int64), lengths) * shows_style)
    return looks

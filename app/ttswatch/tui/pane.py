"""A widget that repaints only the rows that changed. Textual itself does not compare frames."""

from rich.cells import cell_len
from textual.geometry import Region
from textual.strip import Strip
from textual.widget import Widget

from ttswatch.tui.lines import Line, width_of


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
        rows = enumerate(zip(old, self._lines, strict=True))
        changed = [Region(0, y, _changed_width(before, after), 1) for y, (before, after) in rows if before != after]
        if changed:
            self.refresh(*changed)

    def on_resize(self) -> None:
        self.redraw()

    def render_line(self, y: int) -> Strip:
        return Strip(self._lines[y] if y < len(self._lines) else []).adjust_cell_length(
            self.size.width, self.rich_style
        )


def _changed_width(before: Line, after: Line) -> int:
    """Textual repaints a row from its left edge, so only an unchanged end can be saved."""
    width = width_of(after)
    if width != width_of(before):
        return max(width, width_of(before))
    for old, new in zip(reversed(before), reversed(after), strict=False):
        if old != new:
            break
        width -= cell_len(new.text)
    return width

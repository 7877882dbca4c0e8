"""The last line: where the user is, the keys that there is room for, and notices."""

from collections.abc import Sequence

from ttswatch.tui import palette
from ttswatch.tui.lines import Line, fitted, span, width_of
from ttswatch.tui.panes.pane import Pane


class Footer(Pane):
    state = ""
    hints: Sequence[str] = ()  # the most useful first
    notice = ""

    def draw(self, width: int, height: int) -> list[Line]:
        state = [span(f" {self.state} ", palette.SELECTED)] if self.state else []
        notice = [span(f" {self.notice} ", palette.WARNING)] if self.notice else []
        line: Line = []
        for hint in self.hints:
            keys, _, label = hint.partition(" ")
            entry = [span(f" {keys}", palette.KEY), span(f" {label} ", palette.QUIET)]
            if width_of([*state, *line, *entry, *notice]) > width and line:
                break
            line += entry
        gap = span(" " * (width - width_of([*state, *line, *notice])))
        return [fitted([*state, *line, gap, *notice], width)]

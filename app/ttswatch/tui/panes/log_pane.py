"""A window onto the raw log."""

import re
from itertools import islice, pairwise

from ttswatch.monitor.snapshot import Snapshot
from ttswatch.tui import palette
from ttswatch.tui.lines import Line, boxed, span
from ttswatch.tui.log_rows import LogRows, Row
from ttswatch.tui.panes.pane import Pane

_MARGIN = 6  # the box, and the marker's column


class LogPane(Pane):
    snapshot: Snapshot | None = None
    pattern: re.Pattern[str] | None = None
    mark: int | None = None  # what was jumped to or found
    _top: int | None = None  # None follows the end
    _above = 0  # rows to show above `_top`
    _shown: tuple[Row, ...] = ()

    @property
    def following(self) -> bool:
        return self._top is None

    @property
    def page(self) -> int:
        return max(1, self.size.height - 2)

    @property
    def position(self) -> int:
        """What the user is looking at: the mark if it is in view, else the top, or the end that is followed."""
        if self._marked is not None and self.mark is not None:
            return self.mark
        return self._shown[-1 if self.following else 0].position if self._shown else 0

    @property
    def _marked(self) -> Row | None:
        if self.mark is None or not self._shown or self.mark > self._shown[-1].position + len(self._shown[-1].text):
            return None
        return next((row for row in reversed(self._shown) if row.position <= self.mark), None)

    def follow(self) -> None:
        self._top, self._above, self.mark = None, 0, None

    def go_to(self, position: int, marked: bool = True) -> None:
        self._top, self._above, self.mark = position, 3 * marked, position if marked else None

    def move(self, by: int) -> None:
        if rows := self._rows():
            top = self._window(rows)[0].position
            passed = list(islice(rows.onward(top), by + self.page + 1) if by > 0 else islice(rows.before(top), -by))
            if by > 0 and len(passed) <= by + self.page:
                self._top = None
            elif passed:
                self._top = passed[by if by > 0 else -1].position

    def _rows(self) -> LogRows | None:
        raw = self.snapshot.raw if self.snapshot else None
        rows = raw and LogRows(raw, self.size.width - _MARGIN)
        return rows if rows and next(rows.onward(0), None) else None

    def _window(self, rows: LogRows) -> tuple[Row, ...]:
        start = rows.extent.stop if self._top is None else self._top
        above = list(islice(rows.before(start), self.page))[::-1]
        below = list(islice(rows.onward(start), self.page))
        count = max(min(self._above, self.page - 1), self.page - len(below))
        window = (*above[max(0, len(above) - count) :], *below)[: self.page]
        if window and self._top is not None:
            self._top, self._above = window[0].position, 0
        return window

    def draw(self, width: int, height: int) -> list[Line]:
        title, rows = [span("Log", palette.STRONG)], self._rows()
        self._shown = self._window(rows) if rows else ()
        if rows is None or not self._shown or self.snapshot is None:
            why = "There is no text to show: the log is empty, is not text, or has been deleted."
            return boxed([title], [[span(why, palette.QUIET)]], width, height)
        step = self.snapshot.state.run.main.step_at(self.position)
        share = (self.position - rows.extent.start) / len(rows.extent)
        title.append(span("  following" if self.following else f"  {share:.0%}", palette.QUIET))
        title.append(span("" if step is None else f"  step {step:,}"))
        note = "the earlier part is no longer in the file" if self._shown[0].position == rows.extent.start > 0 else ""
        return boxed([title], self._highlighted(), width, height, note=note)

    def _highlighted(self) -> list[Line]:
        """Matches are found in the rows as one text, so that one which is cut by a wrap still shows."""
        first, marked = self._shown[0].position, self._marked
        text = ""
        for row in self._shown:
            text = text.ljust(row.position - first, "\n") + row.text
        edges = [edge for match in self.pattern.finditer(text) for edge in match.span()] if self.pattern else []
        lines = []
        for row in self._shown:
            start, end = row.position - first, row.position - first + len(row.text)
            cuts = [start, *(max(start, min(edge, end)) for edge in edges), end]
            look = palette.STRONG if row is marked else palette.PLAIN
            parts = [
                span(text[left:right], palette.MATCH if index % 2 else look)
                for index, (left, right) in enumerate(pairwise(cuts))
                if left < right
            ]
            lines.append([span("▸ " if row is marked else "  ", palette.KEY), *parts])
        return lines

"""A table with one selected row. Only the rows in view are ever made."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from textual import events

from ttswatch.tui import palette
from ttswatch.tui.lines import Line, abridged, boxed, fitted, restyled, span, width_of
from ttswatch.tui.panes.pane import Pane

_GAP = 2
_NARROWEST_NAME = 18


class Column(NamedTuple):
    title: str
    worth: int  # on a narrow terminal the least worthy go first
    right: bool = False
    elastic: bool = False  # it holds one name, which may be abridged


class Listing(Pane):
    def __init__(self, on_choice: Callable[[int, bool], None]) -> None:
        """`on_choice` gets the row that the mouse chose, and whether it was to open it."""
        super().__init__()
        self._on_choice = on_choice
        self.columns: Sequence[Column] = ()
        self.cells: Callable[[int], Sequence[Line]] = lambda _: ()
        self.titles: Sequence[Line] = [[]]
        self.count, self.selected, self.empty = 0, 0, ""
        self._top = 0
        self._widths: dict[str, int] = {}  # they only grow, so that scrolling does not shake the table

    @property
    def page(self) -> int:
        return max(1, self.size.height - 3)

    def draw(self, width: int, height: int) -> list[Line]:
        if not self.count:
            return boxed(self.titles, [[span(self.empty, palette.QUIET)]], width, height)
        self._top = max(0, self.selected - self.page + 1, min(self._top, self.selected, self.count - self.page))
        indexes = range(self._top, min(self.count, self._top + self.page))
        table = [self.cells(index) for index in indexes]
        for column, *own in zip(self.columns, *table, strict=True):
            self._widths[column.title] = max(self._widths.get(column.title, 0), *map(width_of, own))
        widths, hidden = self._fit(width - 6)
        rows = [[span("  "), *self._row([[span(column.title, palette.QUIET)] for column in self.columns], widths)]]
        for index, cells in zip(indexes, table, strict=True):
            chosen = index == self.selected
            rows.append([span("▸ " if chosen else "  ", palette.KEY), *self._row(cells, widths, chosen)])
        notes = [f"{self.selected + 1} of {self.count}"] * (self.count > self.page)
        notes += [f"hidden: {', '.join(hidden)}"] * bool(hidden)
        return boxed(self.titles, rows, width, height, note=" · ".join(notes))

    def _fit(self, room: int) -> tuple[dict[Column, int], list[str]]:
        """A column that no row has filled is left out."""
        wanted = {
            each: max(self._widths[each.title], len(each.title)) for each in self.columns if self._widths[each.title]
        }
        widths = {each: min(width, _NARROWEST_NAME) if each.elastic else width for each, width in wanted.items()}
        while (spare := room + _GAP - sum(width + _GAP for width in widths.values())) < 0 and len(widths) > 1:
            del widths[min(widths, key=lambda column: column.worth)]
        widths |= {each: min(wanted[each], width + max(0, spare)) for each, width in widths.items() if each.elastic}
        return widths, [each.title for each in wanted if each not in widths]

    def _row(self, cells: Sequence[Line], widths: dict[Column, int], chosen: bool = False) -> Line:
        row: Line = []
        for column, cell in zip(self.columns, cells, strict=True):
            if width := widths.get(column):
                if column.elastic:
                    cell = [cell[0]._replace(text=abridged(cell[0].text, width))]
                    cell = restyled(cell, palette.SELECTED) if chosen else cell
                padding = [span(" " * (width - width_of(cell)))] * column.right
                row += [span(" " * _GAP * bool(row)), *fitted([*padding, *cell], width)]
        return row

    def on_click(self, event: events.Click) -> None:
        if 0 <= event.y - 2 < min(self.page, self.count - self._top):
            self._on_choice(self._top + event.y - 2, event.chain > 1)

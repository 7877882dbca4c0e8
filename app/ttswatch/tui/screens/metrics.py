"""Every metric in a grid."""

import math
from collections.abc import Iterable

from textual.geometry import Region
from textual.widget import Widget

from ttswatch.run.phrases import counted
from ttswatch.tui.charts.chart import Chart
from ttswatch.tui.keys import Place, bindings
from ttswatch.tui.panes.board import tiles
from ttswatch.tui.screens.charted import Charted
from ttswatch.tui.screens.prompting import Prompting

_SMALLEST_CHART = 38, 9
_WIDEST_GRID = 4
_FLATTEST = 6  # cells across, for each cell down


class Grid(Charted, Prompting, inherit_bindings=False):
    PLACEHOLDER = "part of a metric's name"

    def body(self) -> Iterable[Widget]:
        return (self.board,)

    def show_body(self) -> None:
        self.board.redraw()

    def _keys(self) -> list[str]:
        return [key for key in self.catalogue.keys if self.matches(key)] if self.catalogue else []

    def _index(self) -> int:
        keys = self._keys()
        return keys.index(self.focus_key) if self.focus_key in keys else 0

    def _shape(self) -> tuple[int, int]:
        """Columns and rows of one page. A few charts share all of the room."""
        (width, height), count = self.board.size, max(1, len(self._keys()))
        most_columns = max(1, min(width // _SMALLEST_CHART[0], _WIDEST_GRID, count))
        most_rows = max(1, height // _SMALLEST_CHART[1])
        for columns in range(1, most_columns + 1):
            rows = math.ceil(count / columns)
            if rows <= most_rows and width / columns <= _FLATTEST * height / rows:
                return columns, rows
        return most_columns, min(most_rows, math.ceil(count / most_columns))

    def _page(self) -> range:
        size = math.prod(self._shape())
        start = self._index() // size * size
        return range(start, min(start + size, len(self._keys())))

    def focus_keys(self) -> list[str]:
        return self._keys()

    def lay_out(self, region: Region) -> list[tuple[Chart, Region]]:
        columns, rows = self._shape()
        page = self._page()
        charts = map(self.chart, self._keys()[page.start : page.stop])
        return list(zip(charts, tiles(region, [1] * columns, [1] * rows), strict=False))

    def why_empty(self) -> str:
        return f"No metric has {self.typed!r} in its name." if self.typed else super().why_empty()

    def state(self) -> str:
        count, page = len(self._keys()), self._page()
        listed = counted(count, "chart") if len(page) == count else f"{page.start + 1}-{page.stop} of {count}"
        parts = [
            f"/{self.typed}" * bool(self.typed and not self.typing),
            listed * (not self.maximised),
            super().state(),
        ]
        return " · ".join(filter(None, parts))

    def own_hints(self) -> list[str]:
        raise NotImplementedError

    def hints(self) -> list[str]:
        more = ["turn_page(1)"] * (len(self._page()) < len(self._keys()))
        return [
            "back",
            "app.help",
            *["follow"] * self.view.exploring,
            "ask",
            *more,
            *self.own_hints(),
            *self.chart_hints(),
        ]

    def _focus_index(self, index: int) -> None:
        if keys := self._keys():
            self.focus_key = keys[max(0, min(index, len(keys) - 1))]

    def action_focus_row(self, by: int) -> None:
        self._focus_index(self._index() + by * self._shape()[0] * bool(self.focus_key))

    def action_turn_page(self, by: int) -> None:
        self._focus_index(self._page().start + by * math.prod(self._shape()))


class Metrics(Grid, inherit_bindings=False):
    PLACES = (Place.CHARTS, Place.GRID, Place.ONE_RUN)
    BINDINGS = bindings(PLACES)

    def own_hints(self) -> list[str]:
        return ["pin"]

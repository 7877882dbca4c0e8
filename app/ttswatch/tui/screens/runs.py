"""The table of runs."""

import math
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from textual.widget import Widget

from ttswatch.monitor.follower import Followed
from ttswatch.run.phrases import counted
from ttswatch.tui import palette, run_row
from ttswatch.tui.keys import Place, bindings
from ttswatch.tui.lines import Line, fitted, span, wrapped
from ttswatch.tui.panes.pane import Pane
from ttswatch.tui.panes.verdict import Telling
from ttswatch.tui.screens.prompting import Prompting
from ttswatch.tui.screens.tabled import Tabled
from ttswatch.tui.workspace import Workspace


def _name(run: Followed) -> str:
    return run.latest.name if run.latest and run.latest.name else run.name


def _trouble(run: Followed) -> int:
    alert = run.latest and run_row.worst_alert(run.latest)
    return -(alert.current or 0) if alert else 0


def _best(run: Followed) -> tuple[bool, str, float]:
    """Only runs with the same metric can be ranked against each other."""
    best = run_row.standing(run.latest.state.run).best if run.latest else None
    metric = run.latest.state.run.model.headline if run.latest else None
    return best is None, metric or "", math.inf if best is None else best


_ORDERS: tuple[tuple[str, Callable[[Followed], Any]], ...] = (
    ("", lambda _: 0),
    ("by name", _name),
    ("by health", _trouble),
    ("by best eval", _best),
)


class Gist(Pane):
    """The selected run's verdict."""

    run: Followed | None = None

    def draw(self, width: int, height: int) -> list[Line]:
        snapshot = self.run.latest if self.run else None
        if snapshot is None or snapshot.loading is not None:
            return []
        style = palette.SEVERITY[snapshot.verdict.severity] if snapshot.verdict.severity else palette.PLAIN
        return [fitted([span(f" {row}", style)], width) for row in wrapped(snapshot.verdict.text, width - 2, height)]


class Runs(Tabled, Prompting, inherit_bindings=False):
    PLACES = (Place.LISTS, Place.RUNS)
    BINDINGS = bindings(PLACES)
    TELLING = Telling.RUNG
    PLACEHOLDER = "part of a name, a status or a model"

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._gist = Gist()
        self._listed: list[Followed] = []
        self._names: Counter[str] = Counter()
        self._chosen: Followed | None = None
        self._order = 0
        self.listing.columns, self.listing.cells = run_row.COLUMNS, self._cells

    def body(self) -> Iterable[Widget]:
        return self.listing, self._gist

    @property
    def selected(self) -> Followed | None:
        return self._listed[self.listing.selected] if self._listed else None

    def show_body(self) -> None:
        runs, listing = self.workspace.fleet.runs, self.listing
        self._names = Counter(map(_name, runs))
        matching = (run for run in runs if not self.typed or self.matches(_searchable(run)))
        self._listed = sorted(matching, key=_ORDERS[self._order][1])
        wanted = self._chosen or self.workspace.shown
        listing.count, listing.selected = len(self._listed), self._listed.index(wanted) if wanted in self._listed else 0
        listing.titles, listing.empty = _titles(runs), f"No run matches {self.typed!r}."
        self._gist.run = self.selected
        listing.redraw()
        self._gist.redraw()

    def _cells(self, index: int) -> Sequence[Line]:
        run = self._listed[index]
        letter, style = self.workspace.badge(run) if run in self.workspace.compared else (" ", palette.PLAIN)
        name = run.latest.source if run.latest and self._names[_name(run)] > 1 else _name(run)
        return [[span(letter, style + palette.STRONG)], [span(name, style)], *run_row.cells(run.latest)]

    def state(self) -> str:
        found = f"/{self.typed} · {counted(len(self._listed), 'run')}" * bool(self.typed)
        return " · ".join(filter(None, (found, _ORDERS[self._order][0])))

    def hints(self) -> list[str]:
        return ["app.quit", "app.help", "open_run", "select", "compare", "ask", "sort"]

    def select_row(self, index: int) -> None:
        super().select_row(index)
        self._chosen = self.selected

    def leave(self) -> None:
        if self._chosen and self.selected:
            self.workspace.choose(self.selected)

    def open_row(self) -> None:
        self.action_open_run()

    def action_open_run(self) -> None:
        if self.selected:
            self.workspace.choose(self.selected)
            self.dashboard.return_to_overview()

    def action_select(self) -> None:
        if run := self.selected:
            if self.workspace.compared.pop(run, None) is None:
                self.workspace.select(run)
            self.action_move(1)

    def action_select_all(self) -> None:
        if self.workspace.compared:
            self.workspace.compared.clear()
        else:
            for run in self._listed:
                self.workspace.select(run)

    def action_sort(self) -> None:
        self._order = (self._order + 1) % len(_ORDERS)
        self._chosen = self.selected

    async def action_compare(self) -> None:
        if len(self.workspace.compared) == 1 and self.selected:
            self.workspace.select(self.selected)
        if len(self.workspace.compared) > 1:
            await self.dashboard.action_open("comparison")
        else:
            self.workspace.remark = "First select two runs or more, with Space."


def _searchable(run: Followed) -> str:
    if run.latest is None:
        return run.name
    state, alert = run.latest.state, run_row.worst_alert(run.latest)
    kinds = state.run.trainer.title, state.run.model.name or "", alert.kind if alert else ""
    return " ".join((_name(run), state.status.value, run.latest.health, *kinds))


def _titles(runs: list[Followed]) -> list[Line]:
    read = [run.latest for run in runs if run.latest and run.latest.loading is None]
    title = [span(counted(len(runs), "run"), palette.STRONG)]
    statuses = Counter(snapshot.state.status for snapshot in read)
    counts = [
        span(f"  {statuses[status]} {status.value}", style)
        for status, style in palette.STATUS.items()
        if statuses[status]
    ]
    critical = sum(snapshot.health == "critical" for snapshot in read)
    pressing = [span(f"  {critical} critical" * bool(critical), palette.BAD)]
    pressing.append(span(f"  reading {len(runs) - len(read)} more" * (len(read) < len(runs)), palette.QUIET))
    return [[*title, *counts, *pressing], [*title, *pressing]]

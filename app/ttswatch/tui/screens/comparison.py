"""The selected runs overlaid, with the differences between their configs."""

from collections.abc import Hashable, Iterable

from rich.text import Text
from textual.widget import Widget

from ttswatch.monitor.snapshot import Snapshot
from ttswatch.run.phrases import counted, plain
from ttswatch.tui import palette
from ttswatch.tui.charts.catalogue import Catalogue
from ttswatch.tui.charts.of_many import Contender, OverlaidCharts
from ttswatch.tui.charts.view import View
from ttswatch.tui.differences import differences
from ttswatch.tui.keys import Place, bindings
from ttswatch.tui.lines import Line, abridged, boxed, shortened, span, width_of
from ttswatch.tui.panes.pane import Pane
from ttswatch.tui.panes.verdict import Telling
from ttswatch.tui.screens.dialogs import Page
from ttswatch.tui.screens.metrics import Grid
from ttswatch.tui.workspace import Workspace

_WIDEST_VALUE = 22
_NARROWEST_NAME = 24


class Legend(Pane):
    """A row for each run, with a column for each differing setting that there is room for."""

    runs: tuple[tuple[Contender, str], ...] = ()

    def draw(self, width: int, height: int) -> list[Line]:
        found = differences(tuple(contender.run for contender, _ in self.runs))
        name_width = min(max((len(name) for _, name in self.runs), default=0), max(_NARROWEST_NAME, width // 3))
        title = [span("Runs".ljust(name_width + 2), palette.STRONG)]
        rows = [
            [
                span(f"{letter} ", style + palette.STRONG),
                span(abridged(plain(name), name_width).ljust(name_width), style),
            ]
            for (letter, style, _), name in self.runs
        ]
        shown = 0
        for key, values in found.items():
            wide = max(len(key), min(_WIDEST_VALUE, max(map(len, values)))) + 2
            if width_of(title) + wide <= width - 4:
                shown += 1
                title.append(span(f"  {key}".ljust(wide), palette.QUIET))
                for row, value in zip(rows, values, strict=True):
                    row.append(span(f"  {abridged(value, wide - 2)}".ljust(wide)))
        notes = [f"hidden: {counted(len(rows) - height + 2, 'run')}"] * (len(rows) > height - 2)
        notes += [f"{counted(len(found) - shown, 'more difference')} (d)"] * (len(found) > shown)
        notes += [_why_none(self.runs)] * (not found)
        return boxed([title], rows, width, height, note=shortened(" · ".join(notes), width))


class Comparison(Grid, inherit_bindings=False):
    PLACES = (Place.CHARTS, Place.GRID, Place.COMPARISON)
    BINDINGS = bindings(PLACES)
    TELLING = Telling.RUNG

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.view = View(workspace.view.measure, workspace.view.smoothing, workspace.view.logarithmic)
        self._legend = Legend()
        self._from_own_start = False

    def body(self) -> Iterable[Widget]:
        return self._legend, self.board

    def _runs(self) -> tuple[tuple[Contender, str], ...]:
        workspace = self.workspace
        read: list[tuple[Contender, Snapshot]] = [
            (Contender(*workspace.badge(run), snapshot.state.run), snapshot)
            for run in sorted(workspace.compared, key=workspace.compared.__getitem__)
            if (snapshot := run.latest)
        ]
        names = [snapshot.name for _, snapshot in read]
        return tuple(
            (each, snapshot.source if names.count(snapshot.name) > 1 else snapshot.name) for each, snapshot in read
        )

    def made_from(self) -> Hashable:
        return self._runs(), self._from_own_start

    def make_catalogue(self, measure: str) -> Catalogue | None:
        return OverlaidCharts([contender for contender, _ in self._runs()], measure, self._from_own_start)

    def show_body(self) -> None:
        self._legend.runs = self._runs()
        self._legend.styles.height = 2 + min(len(self._legend.runs), max(2, self.app.size.height // 4))
        self._legend.redraw()
        super().show_body()

    def state(self) -> str:
        aligned = self._from_own_start and self.view.cursor is None
        return " · ".join(filter(None, (super().state(), "since each start" * aligned)))

    def own_hints(self) -> list[str]:
        return ["align", "differences"]

    def action_align(self) -> None:
        self._from_own_start = not self._from_own_start
        self.view.follow()

    def action_differences(self) -> None:
        runs = self._runs()
        text = Text().append("Differences between the configs\n", palette.STRONG)
        for (letter, style, _), name in runs:
            text.append(f"\n{letter} {plain(name)}", style)
        found = differences(tuple(contender.run for contender, _ in runs))
        for key, values in found.items():
            text.append(f"\n\n{key}", palette.STRONG)
            for ((letter, style, _), _), value in zip(runs, values, strict=True):
                text.append(f"\n  {letter} ", style).append(value)
        self.app.push_screen(Page(text if found else text.append(f"\n\nNone: {_why_none(runs)}.")))


def _why_none(runs: tuple[tuple[Contender, str], ...]) -> str:
    missing = [contender.letter for contender, _ in runs if not contender.run.settings.raw]
    return f"no config for {', '.join(missing)}" if missing else "the configs are the same"

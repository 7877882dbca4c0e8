"""The first screen."""

from collections.abc import Iterable

from textual.geometry import Region
from textual.widget import Widget

from ttswatch.run.gpu import Gpu
from ttswatch.tui.charts.chart import Chart
from ttswatch.tui.charts.of_run import RunCharts
from ttswatch.tui.keys import Place, bindings
from ttswatch.tui.panes.alert_list import AlertList
from ttswatch.tui.panes.board import tiles
from ttswatch.tui.panes.explanation import Explanation
from ttswatch.tui.panes.gpus import GpuPane
from ttswatch.tui.panes.verdict import Telling
from ttswatch.tui.screens.charted import Charted
from ttswatch.tui.workspace import Workspace

_ONE_ROW_HEADER = 160  # columns
_SIDE_CHARTS = 76
_COLUMNS_PER_SMALL_CHART = 20
_ROWS_FOR_SIDE_CHARTS = (0, 30, 48)
_LOWER_CHARTS = 20
_ROWS_FOR_GPUS = 28


class Overview(Charted, inherit_bindings=False):
    PLACES = (Place.CHARTS, Place.OVERVIEW, Place.ONE_RUN)
    BINDINGS = bindings(PLACES)

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.alerts = AlertList(workspace.attention)
        self._explanation, self._gpu_pane = Explanation(), GpuPane()
        self._gpus_wanted: bool | None = None  # None leaves it to the terminal's height
        self._drawn_run: object = None

    def body(self) -> Iterable[Widget]:
        return self._explanation, self.board, self._gpu_pane, self.alerts

    @property
    def _charts(self) -> RunCharts | None:
        """A log's first reading has a progress bar instead."""
        snapshot = self.workspace.snapshot
        if snapshot and snapshot.loading is None:
            self._drawn_run = self.workspace.shown
        charts = self.catalogue if self._drawn_run is self.workspace.shown else None
        return charts if isinstance(charts, RunCharts) else None

    @property
    def _gpus(self) -> tuple[Gpu, ...]:
        return self.workspace.snapshot.state.seen.gpus if self.workspace.snapshot else ()

    def _may_use_gpus(self) -> bool:
        snapshot = self.workspace.snapshot
        return bool(snapshot and self._gpus and not snapshot.state.status.ended)

    def telling(self) -> Telling:
        return Telling.FULL if self._charts else Telling.BRIEF

    def show_body(self) -> None:
        snapshot, curves = self.workspace.snapshot, self._charts is not None
        width, height = self.app.size
        self.header.styles.height = 1 if width >= _ONE_ROW_HEADER or height < _LOWER_CHARTS or not curves else 2
        self._explanation.snapshot, self._explanation.display, self.board.display = snapshot, not curves, curves
        wanted = self._may_use_gpus() and height >= _ROWS_FOR_GPUS if self._gpus_wanted is None else self._gpus_wanted
        self._gpu_pane.gpus, self._gpu_pane.display = self._gpus, wanted and bool(self._gpus) and not self.maximised
        self._gpu_pane.styles.height = 2 + min(len(self._gpus), max(1, height // (2 if self._gpus_wanted else 8)))
        self.alerts.display = False if snapshot is None else self._show_alerts(curves, (width, max(3, height // 4)))
        for pane in (self._explanation, self.board, self._gpu_pane):
            pane.redraw()

    def _show_alerts(self, curves: bool, room: tuple[int, int]) -> bool:
        snapshot = self.workspace.snapshot
        assert snapshot is not None
        self.alerts.note = self._what_is_hidden()
        self.alerts.show(snapshot, self.verdict.alert if curves else None, room, curves)
        others = snapshot.loading is None and any(alert != snapshot.verdict.alert for alert in snapshot.alerts)
        return not self.maximised if curves else others

    def _what_is_hidden(self) -> str:
        """What a larger terminal would show here."""
        shown = {chart.key for row in self._rows() for chart in row}
        names = [chart.name for chart in self._all() if chart.key not in shown and chart.curves]
        parts = [f"{', '.join(names) if len(names) < 3 else f'{len(names)} charts'} (m)"] * bool(names)
        parts += ["GPUs (g)"] * (self._may_use_gpus() and not self._gpu_pane.display and self._gpus_wanted is None)
        return f"hidden: {', '.join(parts)}" if parts else ""

    def _wanted(self) -> tuple[list[Chart], list[Chart], list[Chart]]:
        """The pinned charts, the other losses and the lower row."""
        if (charts := self._charts) is None:
            return [], [], []
        pins = [key for key in self.workspace.pinned if key in charts.keys and key != charts.headline.key]
        losses = [key for key in charts.other_losses() if key not in pins][: len(_ROWS_FOR_SIDE_CHARTS)]
        lower = [
            chart for chart in (charts.learning_rate, charts.timing, charts.gradient_norm) if chart.key not in pins
        ]
        return [*map(charts.chart, pins)], [*map(charts.chart, losses)], lower

    def focus_keys(self) -> list[str]:
        return [chart.key for chart in self._all()]

    def chart(self, key: str) -> Chart:
        return next(chart for chart in self._all() if chart.key == key)

    def _all(self) -> list[Chart]:
        return (
            [charts.headline, *(chart for part in self._wanted() for chart in part)] if (charts := self._charts) else []
        )

    def _rows(self) -> tuple[list[Chart], list[Chart], list[Chart]]:
        """The headline, the charts beside it and those below. Pins come first, wherever there is room."""
        (width, height), (pins, losses, lower) = self.app.size, self._wanted()
        beside = sum(height >= rows for rows in _ROWS_FOR_SIDE_CHARTS) if width >= _SIDE_CHARTS or pins else 0
        below = width // _COLUMNS_PER_SMALL_CHART if height >= _LOWER_CHARTS else 0
        return self._all()[:1], [*pins, *losses][:beside], [*pins[beside:], *lower][:below]

    def lay_out(self, region: Region) -> list[tuple[Chart, Region]]:
        headline, beside, below = self._rows()
        if (target := self.target) and target not in (*headline, *beside, *below):
            headline = [target]  # Tab reaches a hidden chart too
        upper, lower = tiles(region, down=(7, 4 if below else 0))
        main, side = tiles(upper, across=(7, 3 if beside else 0))
        shares = (3, 4, 3) if len(below) == 3 else [1] * len(below)
        regions = [main, *tiles(side, down=[1] * len(beside)), *tiles(lower, across=shares)]
        return list(zip([*headline, *beside, *below], regions, strict=True))

    def hints(self) -> list[str]:
        many = ["app.open('runs')"] * (len(self.workspace.fleet.runs) > 1)
        places = ["app.open('metrics')", "log", "app.open('checkpoints')", *many]
        details = ["open_alert"] * bool(self.alerts.selected and self.alerts.display)
        if self._charts is None:
            return ["app.quit", "app.help", "log", *many, *details]
        if self.view.exploring or self.maximised:
            first = ["follow"] * self.view.exploring + ["back"] * self.maximised
            return [*first, "app.help", *self.chart_hints()[:2], "log", *self.chart_hints()[2:], "app.quit"]
        return ["app.quit", "app.help", *places, *details, *self.chart_hints()]

    def log_position(self) -> int | None:
        position, chosen = super().log_position(), self.alerts.chosen
        return chosen.position if position is None and chosen else position

    def action_back(self) -> None:
        if self.maximised:
            self.maximised = False
        elif self.view.exploring or self.focus_key or self.alerts.chosen:
            self.view.follow()
            self.alerts.forget_choice()
            self.focus_key = None
        elif len(self.workspace.fleet.runs) > 1:
            self.app.call_later(self.dashboard.action_open, "runs")

    def action_choose_alert(self, by: int) -> None:
        self.alerts.move(by)

    def action_open_alert(self) -> None:
        from ttswatch.tui.screens.dialogs import AlertPage

        if (snapshot := self.workspace.snapshot) and (alert := self.alerts.selected):
            self.app.push_screen(AlertPage(snapshot, alert))

    def action_go_to_onset(self) -> None:
        if (alert := self.alerts.selected) and alert.step is not None:
            self.put_cursor_on(alert.step)

    def put_cursor_on(self, step: int) -> None:
        if charts := self._charts:
            self.view.put_cursor(charts.ruler.place(step), charts.extent)

    def action_acknowledge(self) -> None:
        snapshot, selected = self.workspace.snapshot, self.alerts.selected
        if not self.verdict.pending and snapshot and selected:
            self.workspace.attention.acknowledge(snapshot, [selected])
        super().action_acknowledge()

    def action_mute(self) -> None:
        if alert := self.alerts.selected:
            self.workspace.attention.muted ^= {alert.kind}

    def action_schedule(self) -> None:
        if charts := self._charts:
            again = self.maximised and self.focus_key == charts.learning_rate.key
            self.focus_key, self.maximised = (None, False) if again else (charts.learning_rate.key, True)
            self.view.follow()
            if charts.plan is None and not again:
                self.workspace.remark = "No plan: that takes a config with a scheduler that ttswatch knows."

    def action_gpus(self) -> None:
        self._gpus_wanted = not self._gpu_pane.display
        if not self._gpus:
            self.workspace.remark = "No GPU to show: that takes a run on this machine, and NVIDIA's driver."

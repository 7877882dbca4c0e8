"""A screen of charts: focus, cursor, zoom and axes, by key and by mouse."""

from collections.abc import Hashable

import numpy as np
from textual import events
from textual.geometry import Region

from ttswatch.preferences import MOST_SMOOTHING
from ttswatch.run.phrases import number
from ttswatch.tui.charts.catalogue import Catalogue
from ttswatch.tui.charts.chart import Chart
from ttswatch.tui.charts.cursor import land, logged
from ttswatch.tui.charts.of_run import RunCharts
from ttswatch.tui.charts.rulers import MEASURES
from ttswatch.tui.charts.view import View
from ttswatch.tui.panes.board import Board, Placed, Scene
from ttswatch.tui.screens.base import BaseScreen
from ttswatch.tui.workspace import Workspace

_ZOOM_PER_CLICK = 1.4
_LACKS = {"epoch": "no epochs", "time": "no clock"}


class Charted(BaseScreen, inherit_bindings=False):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.view: View = workspace.view
        self.board = Board(self._scene)
        self.focus_key: str | None = None
        self.maximised = False
        self._made: tuple[Hashable, Catalogue | None] = None, None
        self._dragged_from: int | None = None
        self._dragged = False

    def made_from(self) -> Hashable:
        """All that the charts depend on, apart from the view."""
        snapshot = self.workspace.snapshot
        if snapshot is None:
            return None
        alerts = tuple((alert.key, alert.severity) for alert in snapshot.alerts)
        return snapshot.state.run, snapshot.state.status.ended, alerts

    def make_catalogue(self, measure: str) -> Catalogue | None:
        snapshot = self.workspace.snapshot
        return RunCharts(snapshot, measure) if snapshot and snapshot.state.run.step is not None else None

    def focus_keys(self) -> list[str]:
        """In the order of Tab, with the charts that there is no room for."""
        raise NotImplementedError

    def chart(self, key: str) -> Chart:
        assert self.catalogue is not None
        return self.catalogue.chart(key)

    def lay_out(self, region: Region) -> list[tuple[Chart, Region]]:
        raise NotImplementedError

    def why_empty(self) -> str:
        return "No metric has been logged yet."

    @property
    def catalogue(self) -> Catalogue | None:
        made_from = self.made_from(), self.view.measure
        if made_from != self._made[0]:
            self._made = made_from, self.make_catalogue(self.view.measure)
        return self._made[1]

    @property
    def target(self) -> Chart | None:
        """The chart that keys act on: the focused one, or else the first."""
        keys = self.focus_keys()
        return self.chart(self.focus_key if self.focus_key in keys else keys[0]) if keys else None

    def _scene(self, width: int, height: int) -> Scene:
        catalogue, target, region = self.catalogue, self.target, Region(0, 0, width, height)
        if catalogue is None or target is None:
            return Scene(empty=self.why_empty())
        placed = [
            Placed(chart, self.view.framing(chart, catalogue.extent, self.maximised), place)
            for chart, place in ([(target, region)] if self.maximised else self.lay_out(region))
        ]
        return Scene(placed, self.view.cursor, target.key if self.focus_key and not self.maximised else None)

    def state(self) -> str:
        view, catalogue = self.view, self.catalogue
        if catalogue is None:
            return ""
        parts = [] if view.cursor is None else [catalogue.describe(view.cursor)]
        parts += [f"zoom {number(catalogue.extent.width / view.width, 2)}×"] if view.width else []
        return " · ".join(parts)

    def chart_hints(self) -> list[str]:
        return ["move_cursor(-1)", "zoom(2)", "focus_chart(1)", "maximise"]

    def log_position(self) -> int | None:
        catalogue, snapshot = self.catalogue, self.workspace.snapshot
        if self.view.cursor is None or snapshot is None or not isinstance(catalogue, RunCharts):
            return None
        step = catalogue.ruler.step_at(self.view.cursor)
        for table in snapshot.state.run.main.tables.values():
            if len(table):
                distances = np.abs(table.steps[::-1] - step)  # backwards, to find a step's last training
                return int(table.positions[::-1][distances.argmin()])
        return None

    def action_back(self) -> None:
        if self.maximised and not self.focused:
            self.maximised = False
        else:
            super().action_back()

    def action_follow(self) -> None:
        self.view.follow()

    def action_maximise(self) -> None:
        self.maximised = not self.maximised and self.target is not None

    def action_focus_chart(self, by: int) -> None:
        if keys := self.focus_keys():
            start = keys.index(self.focus_key) if self.focus_key in keys else -(by > 0 and not self.maximised)
            self.focus_key = keys[(start + by) % len(keys)]

    def action_zoom(self, factor: float) -> None:
        if self.catalogue:
            self.view.zoom(factor, self.catalogue.extent)

    def action_pan(self, share: float) -> None:
        if self.catalogue:
            self.view.pan(share, self.catalogue.extent)
            self.workspace.remark = "" if self.view.width else "The whole run is in view: + zooms in."

    def action_move_cursor(self, by: int) -> None:
        """It starts on the newest record in view."""
        if (catalogue := self.catalogue) and (placed := self._guide()):
            x = self.view.framing(placed.chart, catalogue.extent, self.maximised).x
            columns, cursor = len(self.board.columns(placed)), self.view.cursor
            if cursor is not None and x.low <= cursor <= x.high:
                self._land(placed, min(columns - 1, int(x.share(cursor) * columns + 1e-9)) + by, by)
            elif x.high >= catalogue.extent.last:
                self.action_cursor_to_end(1)
            else:
                self._land(placed, columns - 1, -1)

    def action_cursor_to_end(self, end: int) -> None:
        if (catalogue := self.catalogue) and (placed := self._guide()):
            ends = [curve.ruler.place(curve.steps[-1 if end > 0 else 0]) for curve in logged(placed.chart)]
            self.view.put_cursor(max(ends) if end > 0 else min(ends), catalogue.extent)

    def _guide(self) -> Placed | None:
        """The chart on whose records the cursor lands."""
        target = self.target
        drawn = [each for each in self.board.scene.charts if logged(each.chart)]
        return min(drawn, key=lambda each: target is None or each.chart.key != target.key, default=None)

    def _land(self, placed: Placed, column: int, direction: int) -> None:
        if catalogue := self.catalogue:
            x = self.view.framing(placed.chart, catalogue.extent, self.maximised).x
            width = (x.high - x.low) / len(self.board.columns(placed))
            place = land(placed.chart, x.low + column * width, x.low + (column + 1) * width, direction)
            if place is not None:
                self.view.put_cursor(place, catalogue.extent)

    def action_logarithmic(self) -> None:
        if self.target:
            self.view.logarithmic ^= {self.target.key}

    def action_whole(self) -> None:
        if self.target:
            self.view.whole ^= {self.target.key}

    def action_smooth(self, by: int) -> None:
        level = self.view.smoothing = max(0, min(self.view.smoothing + by, MOST_SMOOTHING))
        self.workspace.remark = f"Smoothing {level} of {MOST_SMOOTHING}" if level else "No smoothing"

    def action_next_measure(self) -> None:
        if (old := self.catalogue) is None:
            return
        start, skipped = MEASURES.index(old.measure) + 1, []
        for measure in (*MEASURES[start:], *MEASURES[:start]):
            if (new := self.make_catalogue(measure)) and new.measure == measure:
                self.view.remeasure(measure, old.extent, old.converter(new))
                break
            skipped.append(_LACKS[measure])
        self.workspace.remark = f"By {self.view.measure}" + f": the log has {' and '.join(skipped)}" * bool(skipped)

    def action_pin(self) -> None:
        pinned = self.workspace.pinned
        if (target := self.target) and target.key in pinned:
            pinned.remove(target.key)
            self.workspace.remark = f"Unpinned {target.key}."
        elif target and target.curves:
            pinned.append(target.key)
            self.workspace.remark = f"Pinned {target.key} to the first screen."

    def _pointed_at(self, event: events.MouseEvent) -> tuple[Placed, int] | None:
        """The chart under the pointer, and which of its columns."""
        pointer = event.screen_offset - self.board.region.offset
        placed = self.board.under(pointer) if self.board.display else None
        return placed and (placed, pointer.x - self.board.columns(placed).start)

    def on_click(self, event: events.Click) -> None:
        if (pointed := self._pointed_at(event)) and not self._dragged:
            self.focus_key = pointed[0].chart.key
            if event.chain > 1:
                self.action_maximise()
            else:
                self._land(*pointed, 0)
            self.show_soon()

    def on_mouse_down(self, event: events.MouseDown) -> None:
        self._dragged_from, self._dragged = event.screen_x, False

    def on_mouse_up(self) -> None:
        self._dragged_from = None

    def on_mouse_move(self, event: events.MouseMove) -> None:
        pointed = self._pointed_at(event) if self._dragged_from not in (None, event.screen_x) else None
        if pointed and self._dragged_from is not None:
            if self.view.width is None:
                self._land(*pointed, 0)
            else:
                self.action_pan((self._dragged_from - event.screen_x) / len(self.board.columns(pointed[0])))
            self._dragged_from, self._dragged = event.screen_x, True
            self.show_soon()

    def turn_wheel(self, event: events.MouseEvent, by: int) -> None:
        if (pointed := self._pointed_at(event)) and (catalogue := self.catalogue):
            x = self.view.framing(pointed[0].chart, catalogue.extent, self.maximised).x
            place = x.low + (x.high - x.low) * (pointed[1] + 0.5) / len(self.board.columns(pointed[0]))
            self.view.zoom(_ZOOM_PER_CLICK**-by, catalogue.extent, min(place, catalogue.extent.last))

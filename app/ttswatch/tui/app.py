"""Wires the monitors' snapshots and the user's keys to the screens."""

from collections.abc import Mapping, Sequence
from typing import ClassVar

from textual import events
from textual.actions import ActionParseResult
from textual.binding import Binding, BindingType
from textual.dom import DOMNode
from textual.filter import LineFilter
from textual.message import Message
from textual.screen import Screen

from ttswatch.monitor.fleet import Fleet
from ttswatch.output.companions import Companions
from ttswatch.preferences import Preferences
from ttswatch.tui.frugal_app import FrugalApp
from ttswatch.tui.panes.header import window_title
from ttswatch.tui.rendition import Rendition
from ttswatch.tui.screens import screen_named
from ttswatch.tui.screens.base import BaseScreen
from ttswatch.tui.screens.overview import Overview
from ttswatch.tui.terminal import has_light_background
from ttswatch.tui.workspace import Workspace


class Dashboard(FrugalApp):
    CSS_PATH = "dashboard.tcss"
    ENABLE_COMMAND_PALETTE = False
    BINDINGS: ClassVar[list[BindingType]] = [Binding("ctrl+c", "quit", priority=True)]

    class Changed(Message):
        """There is something new in a follower's slot."""

    def __init__(self, fleet: Fleet, companions: Companions, preferences: Preferences) -> None:
        super().__init__()
        light = has_light_background() if preferences.theme == "auto" else preferences.theme == "light"
        self._rendition = Rendition(preferences.ascii, light, self.no_color)
        self.theme = "ansi-light" if light else "ansi-dark"
        self.animation_level = "none"
        self._preferences = preferences
        self.workspace = Workspace(fleet, companions, preferences)
        self.overview = Overview(self.workspace)
        self._told_of_change = False
        self._touched = self._settled = False

    def get_default_screen(self) -> Screen[None]:
        return self.overview

    def get_line_filters(self) -> Sequence[LineFilter]:
        return [self._rendition]

    @property
    def _current(self) -> BaseScreen:
        """The screen in view, or under a dialog."""
        return next((each for each in reversed(self.screen_stack) if isinstance(each, BaseScreen)), self.overview)

    async def on_mount(self) -> None:
        self.workspace.fleet.listen(lambda _: self._tell_of_change())
        self.workspace.fleet.on_error(self._tell_of_change)
        await self.on_dashboard_changed()

    def on_unmount(self) -> None:
        self.name_window(None)

    def _tell_of_change(self) -> None:
        """Runs in a monitor's thread. One message at most is ever waiting, however long the terminal blocks."""
        if not self._told_of_change:
            self._told_of_change = True
            self.post_message(self.Changed())

    async def on_dashboard_changed(self) -> None:
        self._told_of_change = False
        workspace = self.workspace
        if workspace.fleet.failed:
            self.exit()
            return
        if [run for run in workspace.fleet.runs if workspace.attention.should_ring(run)]:
            self._ring()
        workspace.follow_newcomers()
        await self._choose_first_screen()
        self._current.show()
        if self._preferences.window_title:
            self.name_window(self._rendition.text(window_title(workspace.snapshot, self._is_alarmed())))

    async def _choose_first_screen(self) -> None:
        """Until the user does something. A run that was opened stays open when it ends: that is the news."""
        on_table = len(self.screen_stack) > 1
        if self._touched or (self._settled and not on_table):
            return
        self._settled = self.workspace.is_settled()
        if live := self.workspace.only_live_run():
            self.workspace.turn_to(live)
            self.return_to_overview()
        elif not on_table:
            await self.action_open("runs")

    def _is_alarmed(self) -> bool:
        return self.workspace.rung_and_unacknowledged() is not None

    def on_app_focus(self) -> None:
        """A detached tmux drops the bell, so it is repeated when someone comes back."""
        if self._is_alarmed():
            self._ring()

    def _ring(self) -> None:
        if self._preferences.bell:
            self.bell()

    async def on_event(self, event: events.Event) -> None:
        if isinstance(event, events.Key | events.MouseDown) and not event.is_forwarded:
            self._touched, self.workspace.remark = True, ""
        await super().on_event(event)

    async def run_action(
        self,
        action: "str | ActionParseResult",
        default_namespace: DOMNode | None = None,
        namespaces: Mapping[str, DOMNode] | None = None,
    ) -> bool:
        handled = await super().run_action(action, default_namespace, namespaces)
        self._current.show_soon()
        return handled

    async def run_command(self, action: str, screen: BaseScreen) -> None:
        """Unless a later key has left the screen that it was chosen for."""
        if self.screen is screen:
            await self.run_action(action, screen)

    async def action_open(self, name: str) -> None:
        """Or close it, if it is in view."""
        kind = screen_named(name)
        if isinstance(self.screen, kind):
            self.pop_screen()
        else:
            await self._open(kind)

    async def open_log(self, position: int | None) -> None:
        from ttswatch.tui.screens.log import LogScreen

        screen = await self._open(LogScreen)
        if position is not None and isinstance(screen, LogScreen):
            screen.pane.go_to(position)
            screen.show_soon()

    async def _open(self, kind: type[BaseScreen]) -> BaseScreen:
        self._current.leave()
        while any(isinstance(each, kind) for each in self.screen_stack[:-1]):
            self.pop_screen()
        if not isinstance(self.screen, kind):
            await self.push_screen(kind(self.workspace))
        return self._current

    def return_to_overview(self) -> None:
        while len(self.screen_stack) > 1:
            self.pop_screen()

    def action_help(self) -> None:
        from ttswatch.tui.screens.dialogs import help_page

        self.push_screen(help_page(self._current.PLACES))

    def action_keep(self) -> None:
        self._current.leave()
        if snapshot := self.workspace.snapshot:
            self.workspace.companions.keeper.keep(snapshot)

    def action_switch_theme(self) -> None:
        self._rendition.light = not self._rendition.light
        self.theme = "ansi-light" if self._rendition.light else "ansi-dark"

    async def action_quit(self) -> None:
        running = any(not (run.latest and run.latest.state.status.ended) for run in self.workspace.fleet.runs)
        if self.workspace.companions.stop_trainer is None or not running:
            self.exit()
            return
        from ttswatch.tui.screens.dialogs import Leaving

        if isinstance(self.screen, Leaving):
            self.exit()
        else:
            self.push_screen(Leaving())

    def action_leave(self, stop_trainer: bool) -> None:
        if stop_trainer and self.workspace.companions.stop_trainer:
            self.workspace.companions.stop_trainer()
        self.exit()

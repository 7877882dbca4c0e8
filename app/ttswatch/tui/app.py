"""Wires the monitor's snapshots and the user's keys to the screens."""

from typing import ClassVar

from textual.app import App
from textual.binding import BindingType
from textual.message import Message
from textual.screen import Screen

from ttswatch.monitor.follower import Follower
from ttswatch.monitor.snapshot import Snapshot
from ttswatch.output.companions import Companions
from ttswatch.tui import keys
from ttswatch.tui.attention import Attention
from ttswatch.tui.overview import Overview


class Dashboard(App[None]):
    CSS_PATH = "dashboard.tcss"
    BINDINGS: ClassVar[list[BindingType]] = keys.BINDINGS
    ENABLE_COMMAND_PALETTE = False

    class Changed(Message):
        """There is something new in the follower's slot."""

    def __init__(self, follower: Follower, companions: Companions, bell: bool = True) -> None:
        super().__init__()
        self.theme = "ansi-dark"
        self._follower, self._companions, self._may_ring = follower, companions, bell
        self._attention = Attention()
        self._overview = Overview(self._attention)
        self._snapshot: Snapshot | None = None
        self._told_of_change = False

    def get_default_screen(self) -> Screen[None]:
        return self._overview

    def on_mount(self) -> None:
        self._follower.listeners.append(self._tell_of_change)
        self._follower.on_error = lambda: self._tell_of_change(None)
        self.on_dashboard_changed()

    def _tell_of_change(self, _: Snapshot | None) -> None:
        """Runs in the monitor's thread. One message at most is ever waiting, however long the terminal blocks."""
        if not self._told_of_change:
            self._told_of_change = True
            self.post_message(self.Changed())

    def on_dashboard_changed(self) -> None:
        self._told_of_change = False
        if self._follower.error:
            self.exit()
        elif snapshot := self._follower.latest:
            self._snapshot = snapshot
            if self._attention.should_ring(snapshot):
                self._ring()
            self._show()

    def on_app_focus(self) -> None:
        """A detached tmux drops the bell, so it is repeated when someone comes back."""
        if self._snapshot and self._snapshot.rung and self._attention.unacknowledged(self._snapshot):
            self._ring()

    def _ring(self) -> None:
        if self._may_ring:
            self.bell()

    def _show(self) -> None:
        if self._snapshot:
            self._overview.footer.notice = "  ".join(self._companions.notices())
            self._overview.show(self._snapshot)

    def action_help(self) -> None:
        from ttswatch.tui.dialogs import help_page

        self.push_screen(help_page())

    def action_choose_alert(self, by: int) -> None:
        self._overview.alerts.move(by)
        self._show()

    def action_open_alert(self) -> None:
        from ttswatch.tui.dialogs import alert_page

        if self._snapshot and (alert := self._overview.alerts.selected):
            self.push_screen(alert_page(self._snapshot, alert))

    def action_acknowledge(self) -> None:
        if self._snapshot and (selected := self._overview.alerts.selected):
            self._attention.acknowledge(self._snapshot, self._attention.unacknowledged(self._snapshot) or [selected])
            self._show()

    def action_mute(self) -> None:
        if alert := self._overview.alerts.selected:
            self._attention.muted ^= {alert.kind}
            self._show()

    def action_keep(self) -> None:
        if self._snapshot:
            self._companions.keeper.keep(self._snapshot)
            self._show()

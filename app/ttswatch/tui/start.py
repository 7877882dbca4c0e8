"""Opens the dashboard."""

from collections.abc import Sequence
from dataclasses import replace

from ttswatch.monitor.fleet import Fleet
from ttswatch.monitor.monitor import Monitor
from ttswatch.output.companions import Companions
from ttswatch.preferences import load_preferences
from ttswatch.tui.app import Dashboard
from ttswatch.tui.terminal import HUNG_UP, leave_on_hang_up, speaks_utf8


def show_dashboard(monitors: Sequence[Monitor], companions: Companions, *, bell: bool, ascii_only: bool = False) -> int:
    """Takes one monitor for each source. Raises UnreadableError for a mistake in the preferences."""
    chosen = load_preferences()
    preferences = replace(chosen, bell=bell and chosen.bell, ascii=ascii_only or chosen.ascii or not speaks_utf8())
    fleet = Fleet(monitors)
    fleet.listen(companions.consider)
    dashboard = Dashboard(fleet, companions, preferences)
    leave_on_hang_up(lambda: dashboard.call_later(dashboard.exit, None, HUNG_UP))
    with fleet:
        dashboard.run(mouse=preferences.mouse)
    return dashboard.return_code or 0

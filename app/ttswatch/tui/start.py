"""Opens the dashboard."""

from collections.abc import Sequence
from dataclasses import replace

from ttswatch.monitor.fleet import Fleet
from ttswatch.monitor.monitor import Monitor
from ttswatch.output.companions import Companions
from ttswatch.preferences import Preferences
from ttswatch.tui.app import Dashboard
from ttswatch.tui.terminal import leaving_in_order, speaks_utf8


def show_dashboard(monitors: Sequence[Monitor], companions: Companions, preferences: Preferences) -> int:
    """Takes one monitor for each source."""
    preferences = replace(preferences, ascii=preferences.ascii or not speaks_utf8())
    fleet = Fleet(monitors)
    fleet.listen(companions.consider)
    dashboard = Dashboard(fleet, companions, preferences)
    with fleet, leaving_in_order(lambda status: dashboard.call_later(dashboard.exit, None, status)):
        dashboard.run(mouse=preferences.mouse)
    return dashboard.return_code or 0

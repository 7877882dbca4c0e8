"""Opens the dashboard."""

from collections.abc import Sequence

from ttswatch.monitor.follower import Follower
from ttswatch.monitor.monitor import Monitor
from ttswatch.output.companions import Companions
from ttswatch.tui.app import Dashboard


def show_dashboard(monitors: Sequence[Monitor], companions: Companions, *, bell: bool, ascii_only: bool = False) -> int:
    follower = Follower(monitors[0])
    follower.listeners.append(companions.consider)
    dashboard = Dashboard(follower, companions, bell)
    with follower:
        dashboard.run()
    return dashboard.return_code or 0

"""What the screens share: which run is shown, and how the user looks at it."""

import time
from string import ascii_uppercase

from rich.style import Style

from ttswatch.alerts.alert import Alert
from ttswatch.monitor.fleet import Fleet
from ttswatch.monitor.follower import Followed
from ttswatch.monitor.snapshot import Snapshot
from ttswatch.output.companions import Companions
from ttswatch.preferences import Preferences
from ttswatch.run.state import Status
from ttswatch.tui import palette
from ttswatch.tui.attention import Attention
from ttswatch.tui.charts.view import View

_MAY_BE_LIVE = 900  # seconds since its log was written, for a run that has not been read yet


class Workspace:
    def __init__(self, fleet: Fleet, companions: Companions, preferences: Preferences) -> None:
        self.fleet, self.companions = fleet, companions
        self.attention = Attention()
        self.view = View(preferences.x_axis, preferences.smoothing, set(preferences.log_scale))
        self.pinned = list(preferences.pinned)
        self.compared: dict[Followed, int] = {}  # each keeps its letter and colour until it is deselected
        self.remark = ""  # an answer to the last key
        self.shown = fleet.runs[0]
        self._chosen = False
        self._known = set(fleet.runs)
        fleet.show(self.shown)

    @property
    def snapshot(self) -> Snapshot | None:
        return self.shown.latest

    def choose(self, run: Followed) -> None:
        self._chosen = True
        self.turn_to(run)

    def turn_to(self, run: Followed) -> None:
        if run is not self.shown:
            self.shown = run
            self.view.follow()
            self.fleet.show(run)

    def follow_newcomers(self) -> None:
        runs = self.fleet.runs
        new = [run for run in runs if run not in self._known]
        self._known.update(new)
        if new and not (self._chosen and self.shown in runs):
            self.turn_to(new[0])

    def only_live_run(self) -> Followed | None:
        """The run to open on, where a table would add nothing."""
        runs = self.fleet.runs
        if len(runs) == 1:
            return runs[0]
        live = [run for run in runs if _is_live(run)]
        return live[0] if len(live) == 1 and len(self.fleet.followers) == 1 else None

    def is_settled(self) -> bool:
        """Whether it is known yet which runs are live."""
        return not any(_is_live(run) and not _is_read(run) for run in self.fleet.runs)

    def rung_and_unacknowledged(self) -> tuple[Snapshot, list[Alert]] | None:
        """Of any run. What is only in a run's history makes a banner on that run's own screens alone."""
        for snapshot in (run.latest for run in self.fleet.runs):
            if snapshot and snapshot.rung and (alerts := self.attention.unacknowledged(snapshot)):
                return snapshot, alerts
        return None

    def select(self, run: Followed) -> None:
        free = [slot for slot in range(len(ascii_uppercase)) if slot not in self.compared.values()]
        if free:
            self.compared.setdefault(run, free[0])
        else:
            self.remark = f"At most {len(ascii_uppercase)} runs can be compared."

    def badge(self, run: Followed) -> tuple[str, Style]:
        slot = self.compared[run]
        return ascii_uppercase[slot], palette.RUNS[slot % len(palette.RUNS)]


def _is_read(run: Followed) -> bool:
    return run.latest is not None and run.latest.loading is None


def _is_live(run: Followed) -> bool:
    if run.latest is None or not _is_read(run):
        return run.modified > time.time() - _MAY_BE_LIVE
    state = run.latest.state
    return state.status is Status.RUNNING or (
        state.status is Status.WAITING and state.seen.quiet <= state.allowed_quiet
    )

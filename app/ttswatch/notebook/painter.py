"""Decides when a watching process draws, and draws."""

import math
import time
from collections.abc import Hashable, Sequence

from ttslog.events import SPLITS
from ttswatch.monitor.snapshot import Snapshot
from ttswatch.notebook.orders import Frame
from ttswatch.notebook.showing import one_line
from ttswatch.output.card import notebook_card
from ttswatch.run.phrases import plain, sentences

_CALM_SECONDS = 5.0
_IDLE_SECONDS = 300.0
_DRAWING_SHARE = 0.02  # of one core, since the data loader needs the rest


class Painter:
    """A change of state is shown at once, and mere progress at a calm pace. As text, only changes of state."""

    def __init__(self, rich: bool) -> None:
        self._rich = rich
        self._state: Hashable = None
        self._progress: Hashable = None
        self._drawn_at = -math.inf
        self._pause = _CALM_SECONDS

    def frame(self, snapshot: Snapshot, notices: Sequence[str], now: float, farewell: str = "") -> Frame | None:
        """None while what was drawn last will do. `farewell` makes it the last."""
        run = snapshot.state.run
        alerts = tuple((alert.key, alert.current) for alert in snapshot.alerts)
        state = snapshot.source, snapshot.state.status, alerts, tuple(notices)
        progress = *map(run.records, SPLITS), run.progress, len(snapshot.state.checkpoints), snapshot.verdict.text
        changed = state != self._state
        due = self._rich and now - self._drawn_at >= (self._pause if progress != self._progress else _IDLE_SECONDS)
        if not (changed or due or farewell):
            return None
        self._state, self._progress, self._drawn_at = state, progress, now
        if self._rich:
            return self._picture(snapshot, notices, farewell)
        advice = snapshot.verdict.alert.advice if snapshot.verdict.alert else ""
        text = sentences(f"{one_line(snapshot)}.", snapshot.verdict.text, advice, *notices)
        return Frame(plain(text) * changed, last=bool(farewell))

    def _picture(self, snapshot: Snapshot, notices: Sequence[str], farewell: str) -> Frame:
        """With the time on it, since an output that is no longer updated looks like one that is."""
        started = time.process_time()
        stamp = sentences(f"As of {time.strftime('%Y-%m-%d %H:%M:%S %Z')}, from {snapshot.source}.", farewell)
        try:
            html = notebook_card(snapshot, [*notices, stamp])
        except Exception as error:  # a broken matplotlib must not end the notifications
            html = notebook_card(snapshot, [*notices, f"No charts: {error!r}", stamp], with_charts=False)
        self._pause = max(_CALM_SECONDS, (time.process_time() - started) / _DRAWING_SHARE)
        return Frame(one_line(snapshot), html, bool(farewell))

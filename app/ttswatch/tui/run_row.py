"""One run as a row of the table of runs."""

import math
from collections.abc import Sequence
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
from rich.segment import Segment

from ttslog.events import Floats, Ints
from ttswatch.alerts.alert import Alert, Severity
from ttswatch.monitor.snapshot import Snapshot
from ttswatch.output.facts import facts
from ttswatch.run.phrases import duration, number
from ttswatch.run.run import Run
from ttswatch.run.series import Track
from ttswatch.run.state import Status
from ttswatch.tui import palette
from ttswatch.tui.charts.axes import value_axis
from ttswatch.tui.charts.thinning import thin
from ttswatch.tui.lines import Line, span
from ttswatch.tui.panes.header import status_of
from ttswatch.tui.panes.listing import Column

COLUMNS = (
    Column("", 12),
    Column("Run", 11, elastic=True),
    Column("Status", 9),
    Column("Health", 10),
    Column("Step", 8, right=True),
    Column("Metric", 5),
    Column("Last", 3, right=True),
    Column("Best eval", 6, right=True),
    Column("at step", 2, right=True),
    Column("Trend", 4),
    Column("Left", 7, right=True),
    Column("Updated", 1, right=True),
)
_SPARKS = "▁▂▃▄▅▆"  # no taller, or the rows would run into each other
_SPARKLINE = 10


class Standing(NamedTuple):
    last: float | None = None
    best: float | None = None
    best_step: int | None = None
    sparkline: str = ""


_standings: WeakKeyDictionary[Run, Standing] = WeakKeyDictionary()


def standing(run: Run) -> Standing:
    if run not in _standings:
        _standings[run] = _measure(run)
    return _standings[run]


def worst_alert(snapshot: Snapshot) -> Alert | None:
    troubles = [alert for alert in snapshot.alerts if alert.current and alert.current > Severity.INFO]
    return max(reversed(troubles), key=lambda alert: alert.current or 0, default=None)


def cells(snapshot: Snapshot | None) -> Sequence[Line]:
    """For the columns after the name."""
    if snapshot is None or snapshot.loading is not None:
        status = status_of(snapshot) if snapshot else span("unread", palette.QUIET)
        return [[status], *[[]] * (len(COLUMNS) - 3)]
    state, run = snapshot.state, snapshot.state.run
    last, best, best_step, sparkline = standing(run)
    left = state.seconds_left if state.status is Status.RUNNING else None
    row = (
        status_of(snapshot),
        _health(snapshot),
        span("" if run.step is None else f"{run.step:,}"),
        span(run.model.headline or "", palette.QUIET),
        span("" if last is None else number(last), palette.PLAIN if math.isfinite(last or 0) else palette.BAD),
        span("" if best is None else number(best)),
        span("" if best_step is None else f"{best_step:,}", palette.QUIET),
        span(sparkline, palette.LINE),
        span("" if left is None else duration(left)),
        span(facts(state).updated.removeprefix("updated "), palette.QUIET),
    )
    return [[cell] for cell in row]


def _health(snapshot: Snapshot) -> Segment:
    alert = worst_alert(snapshot)
    if alert is None or alert.current is None:
        return span("ok", palette.GOOD)
    return span(f"{'!' if alert.current is Severity.CRITICAL else '?'} {alert.kind}", palette.SEVERITY[alert.current])


def _measure(run: Run) -> Standing:
    evaluated = run.headline("eval")
    series = run.headline("train") or evaluated
    if series is None:
        return Standing()
    found = Standing(series.last, sparkline=_sparkline(*series.history()))
    steps, values = evaluated.history() if evaluated else (series.steps[:0], series.values[:0])
    if not np.isfinite(values).any():
        return found
    best = int(np.where(np.isfinite(values), values, np.inf).argmin())
    return found._replace(best=float(values[best]), best_step=int(steps[best]))


def _sparkline(steps: Ints, values: Floats) -> str:
    if not len(steps):
        return ""
    width = min(_SPARKLINE, len(steps))
    buckets = thin(Track.of(np.arange(len(steps)), values), np.linspace(0, len(steps), width + 1))
    axis = value_axis([buckets._replace(low=buckets.mean, high=buckets.mean)], whole=False, from_zero=False)
    sparks = [" "] * width
    for column, mean in zip(buckets.columns, np.clip(buckets.mean, *axis), strict=True):
        sparks[column] = _SPARKS[round(axis.share(mean) * (len(_SPARKS) - 1))]
    for column in buckets.broken:
        sparks[column] = "×"
    return "".join(sparks)

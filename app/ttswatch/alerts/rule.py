"""What every rule is.

A rule looks only backwards, so that how a log was cut into chunks changes nothing. Its state is immutable
values, so that a shallow copy can be advanced over a peeked tail and thrown away.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ttslog.events import Bools, Floats, Ints
from ttswatch.alerts.alert import Alert, Severity
from ttswatch.run.run import Run
from ttswatch.run.series import Series
from ttswatch.run.state import RunState

_ROWS_AT_ONCE = 1 << 13  # bounds the memory that a long history takes


class Rule:
    def __init__(self, subject: Hashable = None) -> None:
        self.subject = subject

    @classmethod
    def subjects(cls, run: Run) -> Iterable[Hashable]:
        """One instance runs per subject, and starts anew when its subject changes."""
        return [run.main.origin]

    def advance(self, run: Run) -> None:
        """Take in the records that are new since the last call."""

    def alerts(self, state: RunState) -> Iterable[Alert]:
        raise NotImplementedError


class Incident(NamedTuple):
    """Rows are those of the watched series' table."""

    launch: int
    onset: int
    raised: int
    severity: Severity
    before: float  # the level that was normal
    level: float  # the level when it was raised
    clear_level: float = np.nan
    cleared: int | None = None


class Window(NamedTuple):
    """The finite values of new rows, after as many older ones as the rule looks back over."""

    launch: int
    rows: Ints
    values: Floats
    fresh: int  # the index of the first new value
    counts: Ints  # how many values of this stretch came before each


class SeriesRule(Rule):
    """Watches one series, a launch at a time. Nothing is compared across a launch."""

    kind: str
    lookback: int

    def __init__(self, subject: Hashable = None) -> None:
        super().__init__(subject)
        self.incidents: tuple[Incident, ...] = ()
        self._next_row = 0
        self._launch = -1
        self._count = 0
        self._tail = np.empty(0, np.int64)

    @classmethod
    def watched(cls, run: Run) -> Iterable[Series | None]:
        raise NotImplementedError

    def judge(self, run: Run, window: Window) -> None:
        raise NotImplementedError

    def describe(self, state: RunState, series: Series, incident: Incident) -> tuple[str, str]:
        """The message and the advice."""
        raise NotImplementedError

    def fresh_starts(self, run: Run, series: Series, rows: range) -> Iterable[int]:
        """Rows from which earlier values are no guide, besides a launch's first."""
        return ()

    def start_stretch(self) -> None:
        """Forget what was normal."""

    def usable(self, values: Floats) -> Bools:
        return np.isfinite(values)

    @classmethod
    def subjects(cls, run: Run) -> Iterable[Hashable]:
        context = run.model.headline, run.settings.planned_changes
        return [(series.log.origin, series.split, series.name, context) for series in cls.watched(run) if series]

    def series(self, run: Run) -> Series:
        assert isinstance(self.subject, tuple)
        return run.metrics[self.subject[1]][self.subject[2]]

    def advance(self, run: Run) -> None:
        series = self.series(run)
        if self._next_row == len(series.values):
            return
        for launch in range(max(0, self._launch), len(series.log.launches)):
            whole = series.log.rows(series.split, launch)
            rows = range(max(whole.start, self._next_row), whole.stop)
            if not rows:
                continue
            starts = {*self.fresh_starts(run, series, rows), *([rows.start] if launch != self._launch else [])}
            self._launch = launch
            edges = sorted({*rows[::_ROWS_AT_ONCE], *starts, rows.stop})
            for start, stop in pairwise(edges):
                if start in starts:
                    self._count, self._tail = 0, self._tail[:0]
                    self.start_stretch()
                self._judge_rows(run, series, start, stop)
        self._next_row = len(series.values)

    def _judge_rows(self, run: Run, series: Series, start: int, stop: int) -> None:
        new = np.flatnonzero(series.samples(start, stop) & self.usable(series.values[start:stop])) + start
        if len(new):
            rows, fresh = np.concatenate([self._tail, new]), len(self._tail)
            counts = np.arange(len(rows)) + (self._count - fresh)
            with np.errstate(all="ignore"):
                self.judge(run, Window(self._launch, rows, series.values[rows], fresh, counts))
            self._tail, self._count = rows[-self.lookback :].copy(), self._count + len(new)

    @property
    def open(self) -> Incident | None:
        last = self.incidents[-1] if self.incidents else None
        return last if last and last.cleared is None and last.launch == self._launch else None

    def track(
        self,
        window: Window,
        severities: Ints,
        begin: Callable[[int], Incident],
        recovered: Callable[[Incident, int], Bools],
    ) -> None:
        """Open, escalate and clear incidents. `severities` has one entry per value, and 0 where all is well.

        `begin(index)` makes the incident, and `recovered(incident, index)` says, from `index` on, where it is over.
        """
        index, alarming = window.fresh, np.flatnonzero(severities)
        while index < len(window.values):
            incident = self.open
            if incident is None:
                later = alarming[np.searchsorted(alarming, index) :]
                if not len(later):
                    return
                self.incidents += (begin(int(later[0])),)
                index = int(later[0]) + 1
                continue
            end = first(recovered(incident, index) & (severities[index:] == 0), index)
            while (worse := first(severities[index:end] > incident.severity, index)) is not None:
                escalated = begin(worse)
                incident = escalated._replace(
                    onset=incident.onset, before=incident.before, clear_level=incident.clear_level
                )
            cleared = None if end is None else int(window.rows[end])
            self.incidents = (*self.incidents[:-1], incident._replace(cleared=cleared))
            index = len(window.values) if end is None else end + 1

    def alerts(self, state: RunState) -> Iterator[Alert]:
        series = self.series(state.run)
        for incident in self.incidents:
            yield incident_alert(self.kind, series, incident, *self.describe(state, series, incident))


def first(mask: Bools, offset: int = 0) -> int | None:
    index = int(mask.argmax()) if len(mask) else 0
    return index + offset if len(mask) and mask[index] else None


def incident_alert(kind: str, series: Series, incident: Incident, message: str, advice: str) -> Alert:
    return Alert(
        kind=kind,
        severity=incident.severity,
        current=incident.severity if incident.cleared is None else None,
        launch=incident.launch,
        position=int(series.table.positions[incident.onset]),
        step=int(series.steps[incident.onset]),
        raised_step=int(series.steps[incident.raised]),
        message=message,
        advice=advice,
        metric=series.name,
        cleared_step=None if incident.cleared is None else int(series.steps[incident.cleared]),
    )

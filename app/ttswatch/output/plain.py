"""`--plain`: a line of progress at a calm pace, and each alert at once."""

import time
from collections.abc import Hashable, Iterator, Sequence
from typing import TextIO

from ttslog.events import SPLITS
from ttswatch.alerts.alert import ENDING_KINDS, Alert
from ttswatch.monitor.monitor import SETTLING_SECONDS, Monitor
from ttswatch.monitor.snapshot import Snapshot
from ttswatch.output.companions import Companions
from ttswatch.output.facts import facts
from ttswatch.output.lines import write_lines
from ttswatch.output.notify import incident
from ttswatch.run.phrases import number, plain, sentences
from ttswatch.run.state import Status

_SHORTEST_GAP, _LONGEST_GAP = 10.0, 300.0
_GAP_SHARE = 0.2  # of the time watched so far
_POLL_SECONDS = 0.25
_READING_BUDGET = 0.5


class _Story:
    """What has been said of one run."""

    def __init__(self, now: float) -> None:
        self._began = self._last_line = now
        self._situation: Hashable = None
        self._step: int | None = None
        self._first_seen: dict[Hashable, float] = {}
        self._said: set[Hashable] = set()

    def news(self, snapshot: Snapshot, last: bool) -> list[str]:
        state, now, first = snapshot.state, snapshot.state.seen.now, self._situation is None
        alerts = list(dict.fromkeys(self._alert_lines(snapshot, first, last)))  # two alerts may share their advice
        job = state.seen.job
        # A disconnection is told once, whatever each attempt to reconnect fails with.
        problem = state.seen.problem if state.seen.disconnected is None else ""
        situation = facts(state).status, problem, job and job.described
        changed = situation != self._situation
        gap = min(_LONGEST_GAP, max(_SHORTEST_GAP, _GAP_SHARE * (now - self._began)))
        if not (changed or (state.run.step != self._step and (last or abs(now - self._last_line) >= gap))):
            return alerts
        self._situation, self._step, self._last_line = situation, state.run.step, now
        return [progress_line(snapshot), *(_explanation(snapshot) if changed else []), *alerts]

    def _alert_lines(self, snapshot: Snapshot, first: bool, last: bool) -> Iterator[str]:
        """What a half-written record suggests must last a moment, and an ending's cause is printed after it."""
        seen, rung = snapshot.state.seen, set(map(incident, snapshot.rung))
        for alert in snapshot.alerts:
            ending = alert.kind in ENDING_KINDS
            key = incident(alert), alert.message if ending else None
            if key in self._said:
                if not alert.active and not ending and (key, "over") not in self._said:
                    self._said.add((key, "over"))
                    yield f"{alert.heading}: {alert.message}"
            elif first and not alert.active and not seen.seen_growing:
                self._said |= {key, (key, "over")}
            else:
                lasted = abs(seen.now - self._first_seen.setdefault(key, seen.now)) >= SETTLING_SECONDS
                if last or lasted or seen.quiet >= SETTLING_SECONDS or (incident(alert) in rung and not ending):
                    self._said |= {key} if alert.active else {key, (key, "over")}
                    yield from _told(alert)


def progress_line(snapshot: Snapshot) -> str:
    known, run = facts(snapshot.state), snapshot.state.run
    values = [
        f"{'eval ' * (split == 'eval')}{series.name} {number(series.last)}"
        for split in SPLITS
        if (series := run.headline(split))
    ]
    parts = (snapshot.name, known.status, known.step, known.epoch, *values, known.pace, known.left, known.remark)
    return "  ".join(part for part in parts if part)


def _explanation(snapshot: Snapshot) -> list[str]:
    state = snapshot.state
    verdict = "" if snapshot.verdict.alert else snapshot.verdict.text
    waiting = "Still waiting: the log shows no ending." if state.status is Status.SILENT else ""
    return [f"  {sentences(verdict, waiting)}"] if verdict or waiting else []


def _told(alert: Alert) -> Iterator[str]:
    yield f"{alert.heading}: {alert.message}"
    yield from (f"  {line}" for line in (alert.advice, *alert.evidence[:1]) if line)


class Narrator:
    def __init__(self, stream: TextIO, ascii_only: bool = False, bell: bool = False, prefix: str = "") -> None:
        self._stream, self._ascii_only, self._bell, self._prefix = stream, ascii_only, bell, prefix
        self._stories: dict[str, _Story] = {}
        self._rung: set[int] = set()
        self._notices: list[str] = []

    def narrate(self, snapshot: Snapshot, last: bool = False) -> None:
        if snapshot.loading is not None:
            return
        now = snapshot.state.seen.now
        story = self._stories.setdefault(snapshot.source, _Story(now))
        lines = story.news(snapshot, last)
        if lines and len(self._stories) > 1 and not lines[0].startswith(snapshot.name):
            lines.insert(0, progress_line(snapshot))  # so that it is clear which run an alert is of
        self._say(lines, now)
        if self._bell and (rung := set(map(id, snapshot.rung)) - self._rung):
            self._rung |= rung
            print("\a", end="", file=self._stream, flush=True)

    def mention(self, notices: list[str], now: float) -> None:
        self._say([notice for notice in notices if notice not in self._notices], now)
        self._notices = notices

    def _say(self, lines: list[str], now: float) -> None:
        if lines:
            stamp = time.strftime("%m-%d %H:%M:%S", time.localtime(now))
            write_lines(self._stream, (f"{self._prefix}{stamp} {plain(line)}" for line in lines), self._ascii_only)


def follow_as_lines(monitors: Sequence[Monitor], companions: Companions, narrator: Narrator) -> list[Snapshot]:
    """Returns the last snapshots, once every run is over."""
    latest: dict[Monitor, Snapshot] = {}
    following = list(monitors)
    while following:
        for monitor in following[:]:
            over = monitor.source.is_over()  # asked first, so that the last words are read
            latest[monitor] = snapshot = monitor.poll(_READING_BUDGET)
            last = snapshot.loading is None and (over or _has_logged_its_end(monitor, snapshot))
            companions.consider(snapshot)
            narrator.narrate(snapshot, last)
            narrator.mention(companions.news(), snapshot.state.seen.now)
            if last:
                following.remove(monitor)
                monitor.close()
        if following and all(latest[each].loading is None and not each.source.is_over() for each in following):
            quiet = min(latest[each].state.seen.quiet for each in following)
            time.sleep(_POLL_SECONDS if quiet < 2 * SETTLING_SECONDS else SETTLING_SECONDS)
    return [latest[monitor] for monitor in monitors]


def _has_logged_its_end(monitor: Monitor, snapshot: Snapshot) -> bool:
    state = snapshot.state
    return monitor.source.ends_with_log and state.status.ended and state.seen.quiet >= SETTLING_SECONDS

"""Turns a source into snapshots. History and live data take the same path."""

import math
import re
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from ttslog.events import UnreadableError
from ttslog.trainer import UNKNOWN, Trainer
from ttswatch.alerts.bell import Bell
from ttswatch.monitor.reading import Reading, explain
from ttswatch.monitor.snapshot import Snapshot
from ttswatch.run.state import Status
from ttswatch.run.surroundings import Surroundings
from ttswatch.sources.source import RunFiles, Source

SETTLING_SECONDS = 1.0  # of quiet, before an unfinished record is trusted enough to ring
_LONGEST_LEARNT_PAUSE = 7200.0


class Clock(NamedTuple):
    """Pauses are measured on the steady clock, so that a clock change is no stall."""

    wall: Callable[[], float] = time.time
    steady: Callable[[], float] = time.monotonic


class Monitor:
    def __init__(self, source: Source, trainer: Trainer | None = None, clock: Clock = Clock()) -> None:  # noqa: B008
        self.source = source
        self._trainer = trainer
        self._clock = clock
        self._bell = Bell()
        self._reading = Reading(RunFiles(source.label, "", ()), trainer)
        self._latest: Snapshot | None = None
        self._past_history = False
        self._start_run(None)

    @property
    def paths(self) -> tuple[Path, ...]:
        return self._reading.files.streams

    def poll(self, budget: float = math.inf) -> Snapshot:
        """Read what is new, for about `budget` seconds at most."""
        deadline = self._clock.steady() + budget
        writer_ended = self.source.writer_ended()  # asked first, so that its last words are read below
        problem = self._locate()
        reading = self._reading
        grew, caught_up = reading.read(lambda: self._clock.steady() > deadline)
        self._time_the_pause(grew)
        self._past_history |= caught_up
        tails = [stream.tail for stream in reading.streams.values()]
        seen = Surroundings(
            now=self._clock.wall(),
            quiet=self._clock.steady() - self._last_growth,
            seen_growing=self._seen_growing,
            longest_quiet=self._longest_quiet,
            folder=reading.observe_folder(),
            writer_ended=writer_ended and caught_up,
            deleted=bool(tails) and all(tail.deleted and not tail.path.parent.exists() for tail in tails),
            last_line=next((stream.last_line() for stream in reading.streams.values()), ""),
            earlier_checkpoint=self._earlier_checkpoint,
            problem=problem or next(iter(reading.problems.values()), None),
        )
        state, judge = reading.peeked(seen)
        judge.observe(state)
        alerts = judge.alerts(state)
        source = reading.files.source or self.source.label
        if caught_up and self._bell.due(source, state, alerts):
            if seen.quiet >= SETTLING_SECONDS or seen.writer_ended:
                self._bell.ring(source, state, alerts)
            else:
                certain = reading.certain(seen)
                self._bell.ring(source, certain, reading.judge.alerts(certain))
        stream = reading.stream_of(state.run.main)
        loading = None if caught_up else reading.share_read()
        self._latest = Snapshot(
            reading.files.name, source, state, alerts, stream.raw if stream else None, loading, self._bell.rung
        )
        return self._latest

    def report(self) -> Snapshot:
        """All that there is now. Raises UnreadableError if that is no training log."""
        self.source.wait_for_everything()
        snapshot = self.poll()
        log = snapshot.state.run.main
        if log.trainer is UNKNOWN and not any(launch.failures for launch in log.launches):
            raise UnreadableError(snapshot.state.seen.problem or self._why_unknown())
        return snapshot

    def refuse_unreadable(self) -> None:
        """Raise UnreadableError for input that waiting will not cure. A log that is not there yet is not such."""
        snapshot = self.poll(budget=0)
        unreadable = self._reading.problems and snapshot.state.run.trainer is UNKNOWN
        if snapshot.state.seen.problem and (unreadable or snapshot.state.seen.problem != self.source.why_empty()):
            raise UnreadableError(snapshot.state.seen.problem)

    def close(self) -> None:
        self._reading.close()

    def _why_unknown(self) -> str:
        if any(stream.tail.size for stream in self._reading.streams.values()):
            return "no known training log format"
        return "empty, with no training log in it yet"

    def _locate(self) -> str | None:
        try:
            files = self.source.locate()
        except OSError as error:
            return explain(error)
        if files is None:
            return self.source.why_empty()
        if files.source != self._reading.files.source:
            self._reading.close()
            self._start_run(self._unfinished_predecessor(files))
            self._reading = Reading(files, self._trainer)
        self._reading.files = files
        return None

    def _start_run(self, earlier_checkpoint: str | None) -> None:
        self._earlier_checkpoint = earlier_checkpoint
        self._last_growth = self._clock.steady()
        self._seen_growing = False
        self._longest_quiet = 0.0

    def _unfinished_predecessor(self, files: RunFiles) -> str | None:
        """Run folders are named after the run and then the date, so a relaunch starts as its predecessor does."""
        old = self._latest
        if old is None or old.state.status is Status.FINISHED or old.health == "critical":
            return None
        if _stem(old.name) != _stem(files.name):
            return None
        return next((each.path for each in reversed(old.state.checkpoints) if each.exists), None)

    def _time_the_pause(self, grew: bool) -> None:
        if not grew:
            return
        now = self._clock.steady()
        if not self._past_history:
            written = max(stream.tail.modified for stream in self._reading.streams.values())
            self._last_growth = now - max(0.0, self._clock.wall() - written)
            return
        if self._seen_growing and self._latest and not self._latest.state.status.ended:
            self._longest_quiet = max(self._longest_quiet, min(now - self._last_growth, _LONGEST_LEARNT_PAUSE))
        self._last_growth, self._seen_growing = now, True


def _stem(run_name: str) -> str:
    return re.split(r"\d", run_name, maxsplit=1)[0]

"""Turns a source into snapshots. History and live data take the same path."""

import math
import re
import time
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from ttslog.events import UnreadableError
from ttslog.trainer import UNKNOWN, Trainer
from ttswatch.alerts.bell import Bell
from ttswatch.alerts.rules.stall import LOST_AFTER
from ttswatch.monitor.reading import Reading, explain
from ttswatch.monitor.snapshot import Snapshot
from ttswatch.run.gpu import Gpu
from ttswatch.run.state import Status
from ttswatch.run.surroundings import Surroundings
from ttswatch.sources.source import Outside, RunFiles, Source

SETTLING_SECONDS = 1.0  # of quiet, before an unfinished record is trusted enough to ring
_LONGEST_LEARNT_PAUSE = 7200.0
_WAIT_FOR_HISTORY = 0.05


class Clock(NamedTuple):
    """Pauses are measured on the steady clock, so that a clock change is no stall."""

    wall: Callable[[], float] = time.time
    steady: Callable[[], float] = time.monotonic


class Monitor:
    def __init__(
        self,
        source: Source,
        trainer: Trainer | None = None,
        clock: Clock = Clock(),  # noqa: B008 - immutable
        gpus: Callable[[], tuple[Gpu, ...]] = tuple,
    ) -> None:
        self.source = source
        self._trainer = trainer
        self._clock = clock
        self._gpus = gpus
        self._bell = Bell()
        self._reading = Reading(RunFiles(source.label, "", ()), trainer)
        self._latest: Snapshot | None = None
        self._past_history = not source.has_history
        self._refusal: str | None = None
        self._start_run(None)

    def sibling(self, source: Source, predecessor: Snapshot | None) -> "Monitor":
        """For another run. Knowing its `predecessor`, it can tell a relaunch that left a checkpoint unused."""
        monitor = Monitor(source, self._trainer, self._clock, self._gpus)
        monitor._latest = predecessor
        return monitor

    @property
    def paths(self) -> tuple[Path, ...]:
        return self._reading.files.streams

    def poll(self, budget: float = math.inf) -> Snapshot:
        """Read what is new, for about `budget` seconds at most."""
        deadline = self._clock.steady() + budget
        # Both are asked first, so that whatever was written before is read below.
        writer_ended, outside = self.source.writer_ended(), self.source.observe()
        problem = self._locate()
        reading = self._reading
        grew, read_all = reading.read(lambda: self._clock.steady() > deadline)
        caught_up = read_all and outside.copied is None
        outside = outside if caught_up else outside._replace(exit=None)
        tails = [stream.tail for stream in reading.streams.values()]
        self._time_the_pause(grew, outside, max((tail.modified for tail in tails), default=0.0))
        self._past_history |= caught_up
        seen = Surroundings(
            now=self._clock.wall(),
            quiet=self._clock.steady() - self._last_growth,
            seen_growing=self._seen_growing or self._is_news(outside),
            longest_quiet=self._longest_quiet,
            folder=reading.observe_folder(self.source),
            writer_ended=(writer_ended or outside.exit is not None) and caught_up,
            deleted=bool(tails) and all(tail.deleted and not tail.path.parent.exists() for tail in tails),
            last_line=next(filter(None, (stream.last_line() for stream in reading.streams.values())), ""),
            earlier_checkpoint=self._earlier_checkpoint,
            problem=outside.problem or problem or next(iter(reading.problems.values()), None),
            exit=outside.exit,
            job=outside.job,
            disconnected=outside.disconnected,
            excused_quiet=self._excused_quiet,
            gpus=self._gpus() if self._latest else (),  # the driver can take seconds to start
        )
        state, judge = reading.peeked(seen)
        if seen.job and state.between_launches:
            state = replace(state, seen=replace(seen, problem=seen.job.described))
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
        loading = None if caught_up else reading.share_read() * (1.0 if outside.copied is None else outside.copied)
        if not (caught_up or grew):
            time.sleep(min(budget, _WAIT_FOR_HISTORY))  # callers poll again at once while there is a backlog
        self._latest = Snapshot(
            reading.files.name, source, state, alerts, stream.raw if stream else None, loading, self._bell.rung
        )
        return self._latest

    def report(self) -> Snapshot:
        """All that there is now. Raises UnreadableError if that is no training log."""
        self.source.wait_for_everything()
        snapshot = self.poll()
        self.refuse_unknown(snapshot)
        return snapshot

    def refuse_unknown(self, last: Snapshot) -> None:
        """Raise UnreadableError if, with no more to come, nothing at all is known of a run."""
        log, seen = last.state.run.main, last.state.seen
        if log.trainer is UNKNOWN and not (seen.job or seen.exit or any(each.failures for each in log.launches)):
            raise UnreadableError(seen.problem or self._why_unknown())

    def refuse_unreadable(self) -> None:
        """Raise UnreadableError for input that waiting will not cure. A log that is not there yet is not such."""
        self._locate()
        self._reading.read(out_of_time=lambda: True)
        unknown = all(stream.log.trainer is UNKNOWN for stream in self._reading.streams.values())
        if refusal := self._refusal or (unknown and next(iter(self._reading.problems.values()), None)):
            raise UnreadableError(refusal)

    def close(self) -> None:
        self._reading.close()

    def _why_unknown(self) -> str:
        if any(stream.tail.size for stream in self._reading.streams.values()):
            return "no known training log format"
        return "empty, with no training log in it yet"

    def _locate(self) -> str | None:
        try:
            files, self._refusal = self.source.locate(), None
        except OSError as error:
            self._refusal = explain(error)
            return self._refusal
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
        self._longest_quiet = self._excused_quiet = 0.0
        self._pause_is_its_own = True

    def _unfinished_predecessor(self, files: RunFiles) -> str | None:
        """Run folders are named after the run and then the date, so a relaunch starts as its predecessor does."""
        old = self._latest
        if old is None or old.state.status is Status.FINISHED or old.health == "critical":
            return None
        if _stem(old.name) != _stem(files.name):
            return None
        return next((each.path for each in reversed(old.state.checkpoints) if each.exists), None)

    def _time_the_pause(self, grew: bool, outside: Outside, written: float) -> None:
        now = self._clock.steady()
        if not self._past_history:
            if written:
                self._last_growth = now - max(0.0, self._clock.wall() - written)
        elif grew:
            if self._seen_growing and self._pause_is_its_own and self._latest and not self._latest.state.status.ended:
                self._longest_quiet = max(self._longest_quiet, min(now - self._last_growth, _LONGEST_LEARNT_PAUSE))
            self._last_growth, self._seen_growing = now, True
            self._excused_quiet, self._pause_is_its_own = 0.0, True
        if outside.job and not outside.job.running:
            self._excused_quiet, self._pause_is_its_own = now - self._last_growth, False
        if outside.disconnected is not None:
            self._pause_is_its_own = False

    def _is_news(self, outside: Outside) -> bool:
        """A run that ends or is lost while it is watched is no history, even if its log has not grown meanwhile."""
        before = self._latest.state if self._latest and self._latest.loading is None else None
        if outside.exit:
            if before is None or before.seen.exit:
                return before.seen.seen_growing if before else not self.source.has_history
            return not before.status.ended
        lost = (outside.disconnected or 0) >= LOST_AFTER
        return lost and before is not None and before.status in (Status.RUNNING, Status.WAITING)


def _stem(run_name: str) -> str:
    return re.split(r"\d", run_name, maxsplit=1)[0]

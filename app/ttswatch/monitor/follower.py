"""Runs a monitor in its own thread, which never waits for whoever looks at it."""

import threading
import time
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from ttswatch.monitor.monitor import SETTLING_SECONDS, Monitor
from ttswatch.monitor.snapshot import Snapshot
from ttswatch.sources.waker import Waker

Listener = Callable[[Snapshot], None]
READING_BUDGET = 0.4
_LOOKS_WHILE_QUIET = 4  # at the files' sizes alone, between two whole polls, which cost thirty times as much
_SHARE_OF_A_CORE, _LONGEST_REST = 0.03, 1.0  # for reading and drawing a log that never pauses, such as a bar's
_LONGEST_WAIT_TO_LEAVE = 1.6  # a dead mount must not keep the user from leaving
_Self = TypeVar("_Self", bound="Follower")


class Followed:
    """One run. `latest` is a slot that holds its newest snapshot."""

    def __init__(self, monitor: Monitor, name: str, modified: float = 0.0) -> None:
        self.monitor = monitor
        self.name = name
        self.modified = modified  # when it was found
        self.latest: Snapshot | None = None
        self.shown = False  # set by whoever looks, so that it is read first and kept fresh


class Follower:
    """Listeners run in the monitor's thread and must not block."""

    def __init__(self, monitor: Monitor) -> None:
        self.monitor = monitor
        self.runs: tuple[Followed, ...] = (Followed(monitor, monitor.source.label),)
        self.error: Exception | None = None  # a bug that ended the thread, for the main thread to raise
        self.listeners: list[Listener] = []
        self.on_error: Callable[[], None] = lambda: None
        self.wake = threading.Event()
        self._stopping = threading.Event()
        self._thread = threading.Thread(target=self._follow, daemon=True)

    @property
    def latest(self) -> Snapshot | None:
        return self.runs[0].latest

    def __enter__(self: _Self) -> _Self:
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()
        self._thread.join(_LONGEST_WAIT_TO_LEAVE)
        if self.error:
            raise self.error

    def stop(self) -> None:
        self._stopping.set()
        self.wake.set()

    def read(self) -> list[Path] | None:
        """One round. Gives the files to wait on, or None while there is a backlog."""
        return list(self.monitor.paths) if self.poll(self.runs[0]).loading is None else None

    def poll(self, run: Followed) -> Snapshot:
        snapshot = run.monitor.poll(READING_BUDGET)
        self.publish(run, snapshot)
        return snapshot

    def publish(self, run: Followed, snapshot: Snapshot) -> None:
        run.latest = snapshot
        for listener in self.listeners:
            listener(snapshot)

    def _is_quiet(self) -> bool:
        return all(run.latest and run.latest.state.seen.quiet > SETTLING_SECONDS for run in self.runs)

    def _follow(self) -> None:
        waker, rested = Waker(self.wake), 0.0
        try:
            while not self._stopping.is_set():
                self.wake.clear()
                began, worked = time.monotonic(), time.process_time()
                if (paths := self.read()) is not None and not self._stopping.is_set():
                    waker.wait(paths, _LOOKS_WHILE_QUIET if paths and self._is_quiet() else 1, SETTLING_SECONDS)
                    owed = (time.process_time() - worked) / _SHARE_OF_A_CORE
                    rested = min(max(rested, began - _LONGEST_REST) + owed, began + _LONGEST_REST)
                    self._stopping.wait(rested - time.monotonic())
        except Exception as error:
            self.error = error
            self.on_error()
        finally:
            waker.close()
            for run in self.runs:
                run.monitor.close()

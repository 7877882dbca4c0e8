"""Runs a monitor in its own thread, which never waits for whoever looks at it."""

import threading
from collections.abc import Callable

from ttswatch.monitor.monitor import SETTLING_SECONDS, Monitor
from ttswatch.monitor.snapshot import Snapshot
from ttswatch.sources.waker import Waker

Listener = Callable[[Snapshot], None]
_READING_BUDGET = 0.8


class Follower:
    """`latest` is a slot that holds the newest snapshot. Listeners run in the monitor's thread and must not block."""

    def __init__(self, monitor: Monitor) -> None:
        self.monitor = monitor
        self.latest: Snapshot | None = None
        self.error: Exception | None = None  # a bug that ended the thread, for the main thread to raise
        self.listeners: list[Listener] = []
        self.on_error: Callable[[], None] = lambda: None
        self._wake = threading.Event()
        self._stopping = False
        self._thread = threading.Thread(target=self._follow, daemon=True)

    def __enter__(self) -> "Follower":
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._stopping = True
        self._wake.set()
        self._thread.join(2 * _READING_BUDGET)  # a dead mount must not keep the user from leaving
        if self.error:
            raise self.error

    def _follow(self) -> None:
        waker = Waker(self._wake)
        try:
            while not self._stopping:
                self._wake.clear()
                self.latest = snapshot = self.monitor.poll(_READING_BUDGET)
                for listener in self.listeners:
                    listener(snapshot)
                if snapshot.loading is None:
                    waker.watch(self.monitor.paths)
                    self._wake.wait(SETTLING_SECONDS)
        except Exception as error:
            self.error = error
            self.on_error()
        finally:
            waker.close()
            self.monitor.close()

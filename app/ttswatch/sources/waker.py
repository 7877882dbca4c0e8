"""Wakes the reader as soon as a watched file changes."""

import contextlib
import threading
from collections.abc import Iterable
from pathlib import Path

_STEP_MILLISECONDS = 35


class Waker:
    """Only a shortcut: network disks send no events and inotify can run out, so the reader also polls."""

    def __init__(self, wake: threading.Event) -> None:
        self._wake = wake
        self._watched: dict[Path, int] = {}
        self._stop = threading.Event()
        self._thread: threading.Thread | None = None

    def watch(self, paths: Iterable[Path]) -> None:
        """Starts anew when a file was made again, since a watch stays with the old one."""
        watched = {}
        for path in paths:
            with contextlib.suppress(OSError):
                watched[path] = path.stat().st_ino
        if watched != self._watched:
            self.close()
            self._watched, self._stop = watched, threading.Event()
            if watched:
                self._thread = threading.Thread(target=self._listen, args=(list(watched), self._stop), daemon=True)
                self._thread.start()

    def close(self) -> None:
        self._stop.set()
        if self._thread:
            self._thread.join()

    def _listen(self, paths: list[Path], stop: threading.Event) -> None:
        import watchfiles  # slow to import, and not needed for the first frame

        changes = watchfiles.watch(
            *paths,
            watch_filter=None,
            debounce=_STEP_MILLISECONDS,
            step=_STEP_MILLISECONDS,
            stop_event=stop,
            recursive=False,
            raise_interrupt=False,
        )
        with contextlib.suppress(OSError, RuntimeError):
            for _ in changes:
                self._wake.set()

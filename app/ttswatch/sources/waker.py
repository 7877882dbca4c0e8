"""Wakes the reader as soon as a watched file changes."""

import contextlib
import sys
import threading
from collections.abc import Iterable, Sequence
from pathlib import Path

_STEP_MILLISECONDS = 22
_SECONDS_FOR_FIRST_FRAME = 0.1  # which the import would hold up


class Waker:
    """Only a shortcut: network disks send no events and inotify can run out, so the reader also polls."""

    def __init__(self, wake: threading.Event) -> None:
        self._wake = wake
        self._watched: dict[Path, int] = {}
        self._stop = threading.Event()
        self._thread: threading.Thread | None = None

    def wait(self, paths: Sequence[Path], looks: int, seconds: float) -> None:
        """Until one of the files changes, or has been seen unchanged `looks` times, `seconds` apart."""
        versions = _versions(paths)
        self._watch({path: inode for path, (inode, _, _) in versions.items()})
        for _ in range(looks):
            if self._wake.wait(seconds) or _versions(paths) != versions:
                return

    def _watch(self, watched: dict[Path, int]) -> None:
        """Starts anew when a file was made again, since a watch stays with the old one."""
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
        if "watchfiles" not in sys.modules and stop.wait(_SECONDS_FOR_FIRST_FRAME):
            return
        import watchfiles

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


def _versions(paths: Iterable[Path]) -> dict[Path, tuple[int, int, int]]:
    versions = {}
    for path in paths:
        with contextlib.suppress(OSError):
            status = path.stat()
            versions[path] = status.st_ino, status.st_size, status.st_mtime_ns
    return versions

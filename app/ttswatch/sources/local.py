"""A path on this machine: a log, a run folder, a folder of runs, or none of these yet."""

import time
from pathlib import Path

from ttswatch.sources.discovery import find_runs, modified, run_of_file
from ttswatch.sources.source import RunFiles, Source

_SEARCH_SHARE = 0.002  # of one core


class LocalSource(Source):
    """Of several runs it follows the newest, and moves only to one that appears later, so two live ones don't fight."""

    def __init__(self, path: str) -> None:
        self.label = path
        self._path = Path(path).expanduser()
        self._current: RunFiles | None = None
        self._known: set[str] = set()
        self._next_search = 0.0

    def locate(self) -> RunFiles | None:
        if not self._path.is_dir():
            if self._current is None and self._path.exists():
                self._current = run_of_file(self._path)
        elif time.monotonic() >= self._next_search:
            started = time.thread_time()
            self._choose(find_runs(self._path))
            self._next_search = time.monotonic() + min(10.0, (time.thread_time() - started) / _SEARCH_SHARE)
        return self._current

    def _choose(self, runs: list[RunFiles]) -> None:
        new = [run for run in runs if run.source not in self._known]
        self._known.update(run.source for run in new)
        if new:
            self._current = max(new, key=lambda run: max(map(modified, run.streams)))
        elif self._current:
            self._current = next((run for run in runs if run.source == self._current.source), self._current)

    def why_empty(self) -> str:
        return "no training log in this folder" if self._path.is_dir() else "no such file or folder"

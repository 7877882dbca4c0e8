"""A path on this machine: a log, a run folder, a folder of runs, or none of these yet."""

import time
from pathlib import Path

from ttswatch.sources.discovery import find_runs, modified, run_of_file
from ttswatch.sources.source import OneRun, RunFiles, Source

_SEARCH_SHARE = 0.002  # of one core


class Newest:
    """Of several runs it follows the newest, and moves only to one that appears later, so two live ones don't fight."""

    def __init__(self) -> None:
        self._current: RunFiles | None = None
        self._known: set[str] = set()

    def among(self, runs: list[RunFiles]) -> RunFiles | None:
        new = [run for run in runs if run.source not in self._known]
        self._known.update(run.source for run in new)
        if new:
            self._current = max(new, key=last_written)
        elif self._current:
            self._current = next((run for run in runs if run.source == self._current.source), self._current)
        return self._current


class LocalSource(Source):
    def __init__(self, path: str) -> None:
        self.label = path
        self._path = Path(path).expanduser()
        self._current: RunFiles | None = None
        self._newest = Newest()
        self._next_search = 0.0

    def locate(self) -> RunFiles | None:
        if not self._path.is_dir():
            if self._current is None and self._path.exists():
                self._current = run_of_file(self._path)
        elif time.monotonic() >= self._next_search:
            started = time.thread_time()
            self._current = self._newest.among(find_runs(self._path))
            self._next_search = time.monotonic() + min(10.0, (time.thread_time() - started) / _SEARCH_SHARE)
        return self._current

    def every_run(self) -> list[Source]:
        runs = find_runs(self._path) if self._path.is_dir() else []
        return [OneRun(self, run) for run in sorted(runs, key=last_written)] or [self]

    def exists(self) -> bool:
        return self._path.exists()

    def why_empty(self) -> str:
        return "no training log in this folder" if self._path.is_dir() else "no such file or folder"


def last_written(run: RunFiles) -> float:
    return max(map(modified, run.streams))

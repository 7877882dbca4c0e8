"""Follows every run in a folder from one thread. A run that is over costs one `stat` a second, and no open file."""

import time
from pathlib import Path

from ttswatch.monitor.follower import READING_BUDGET, Followed, Follower
from ttswatch.monitor.monitor import Monitor
from ttswatch.monitor.snapshot import Snapshot
from ttswatch.sources.discovery import find_runs, run_of_file
from ttswatch.sources.local import last_written
from ttswatch.sources.source import RunFiles, Source

_SEARCH_SHARE = 0.002  # of one core
_LONGEST_BETWEEN_SEARCHES = 10.0
_SECONDS_TO_SETTLE = 5.0
_SECONDS_BETWEEN_VISITS = 60.0  # to a run that is over, for its age and its checkpoints


class _Found(Source):
    """A run as the folder's last search saw it, or the lack of one."""

    def __init__(self, folder: Source, files: RunFiles | None = None, has_history: bool = True) -> None:
        self.label, self.files, self._folder, self.has_history = folder.label, files, folder, has_history
        self.error: OSError | None = None
        self.polled, self.written = 0.0, 0.0

    def locate(self) -> RunFiles | None:
        if self.error:
            raise self.error.with_traceback(None)
        return self.files

    def why_empty(self) -> str:
        return self._folder.why_empty()

    def last_written(self) -> float:
        return last_written(self.files) if self.files else 0.0


class FolderFollower(Follower):
    """`runs` is newest first. While the folder has none, it holds one that says so."""

    def __init__(self, monitor: Monitor, folder: Path, found: list[RunFiles]) -> None:
        super().__init__(monitor)
        self._folder = folder
        self._nothing = _Found(monitor.source)
        self._sources: dict[Followed, _Found] = {}
        self._known: dict[str, _Found] = {}
        self.runs = (self._follow_source(self._nothing, monitor.source.label),)
        self._add(found, appeared=False)
        self._next_search = time.monotonic()
        monitor.close()

    def read(self) -> list[Path] | None:
        """What is being trained comes first, so that a bell never waits for the history of other runs."""
        if time.monotonic() >= self._next_search and all(run.latest or not run.shown for run in self.runs):
            self.search()
        awake = [run for run in self.runs if run.shown or self._is_awake(run)]
        history = [run for run in awake if _is_unread(run) and not run.shown and run.monitor.source.has_history]
        for run in awake:
            if run not in history:
                self.poll(run)
        deadline = time.monotonic() + READING_BUDGET
        for run in history:
            if time.monotonic() > deadline or self.poll(run).loading is not None:
                break
        if any(map(_is_unread, awake)):
            return None
        return [path for run in awake if run.shown or not _is_dormant(run.latest) for path in run.monitor.paths]

    def poll(self, run: Followed) -> Snapshot:
        source = self._sources[run]
        source.polled, source.written = time.monotonic(), source.last_written()
        snapshot = super().poll(run)
        if _is_dormant(snapshot):
            run.monitor.close()
        return snapshot

    def search(self) -> None:
        started = time.thread_time()
        try:
            self._nothing.error = None
            if self._folder.is_dir():
                self._add(find_runs(self._folder), appeared=True)
            elif self._folder.exists():
                self._add([run_of_file(self._folder)], appeared=True)
        except OSError as error:
            self._nothing.error = error
        pause = min(_LONGEST_BETWEEN_SEARCHES, (time.thread_time() - started) / _SEARCH_SHARE)
        self._next_search = time.monotonic() + pause

    def _is_awake(self, run: Followed) -> bool:
        source = self._sources[run]
        due = time.monotonic() > source.polled + _SECONDS_BETWEEN_VISITS
        return not _is_dormant(run.latest) or due or source.last_written() != source.written

    def _add(self, found: list[RunFiles], appeared: bool) -> None:
        older, new = self.runs if self._known else (), []
        for files in found:
            if files.source not in self._known:
                self._known[files.source] = _Found(self.monitor.source, files, has_history=not appeared)
                predecessor = older[0].latest if older else None
                new.append(self._follow_source(self._known[files.source], files.name, predecessor))
            self._known[files.source].files = files
        if new:
            self.runs = (*sorted(new, key=lambda run: -run.modified), *older)

    def _follow_source(self, source: _Found, name: str, predecessor: Snapshot | None = None) -> Followed:
        run = Followed(self.monitor.sibling(source, predecessor), name, source.last_written())
        self._sources[run] = source
        return run


def _is_unread(run: Followed) -> bool:
    return run.latest is None or run.latest.loading is not None


def _is_dormant(snapshot: Snapshot | None) -> bool:
    """Nothing about it can change, or ring, unless its log grows."""
    if snapshot is None or snapshot.loading is not None:
        return False
    state = snapshot.state
    long_silent = not state.seen.seen_growing and state.seen.quiet > state.allowed_quiet
    return long_silent or (state.status.ended and state.seen.quiet > _SECONDS_TO_SETTLE)

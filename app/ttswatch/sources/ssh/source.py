"""Keeps the mirror of one run up to date, through any number of dropped connections."""

import shutil
import threading
import time
from pathlib import Path

from ttslog.events import UnreadableError
from ttslog.trainer import Trainer
from ttswatch.run.surroundings import Folder
from ttswatch.sources.discovery import current_file
from ttswatch.sources.eventfiles import event_files
from ttswatch.sources.local import Newest, last_written
from ttswatch.sources.source import OneRun, Outside, RunFiles, Source
from ttswatch.sources.spool import new_mirror
from ttswatch.sources.ssh.address import parse_address
from ttswatch.sources.ssh.link import DisconnectedError, Link
from ttswatch.sources.ssh.mirror import Mirror
from ttswatch.sources.ssh.survey import Survey, list_folder

_POLL_SECONDS = 0.5
_FOLDER_SECONDS = 3.0
_SEARCH_SECONDS, _SEARCH_SHARE = 2.0, 0.03
_FIRST_RETRY, _LONGEST_RETRY = 1.0, 60.0
_FIRST_LISTING_WAIT = 5.0
_MOST_EXTRA_EVENT_BYTES = 32 << 20  # beside a text log they are mostly audio and pictures


class SshSource(Source):
    """Connects at once, so that any prompt comes before a dashboard. Once it is polled, a thread does the copying."""

    on_this_machine = False

    def __init__(self, name: str) -> None:
        self.label = name
        self._address = parse_address(name)
        self.host = self._address.host
        try:
            link = Link(self._address, attended=True)
            self._mirror = Mirror(new_mirror(), link)
        except DisconnectedError as error:
            raise UnreadableError(f"could not connect: {error}") from None
        self._mirror.on_progress = self._count
        self._survey = Survey(self._mirror, self._address.path)
        self._newest = Newest()
        self._current: RunFiles | None = None
        self._takes_events: dict[str, bool] = {}
        self._outside = Outside(copied=0.0)
        self._copied_bytes, self._history_bytes = 0, 1
        self._last_answer, self._next_search, self._next_listing = time.monotonic(), 0.0, 0.0
        self._wanted: tuple[str, Trainer] | None = None
        self._listed: tuple[tuple[str, Trainer] | None, Folder | None] = None, None
        self._has_listed, self._wake = threading.Event(), threading.Event()
        self._copier: threading.Thread | None = None
        self._reporting = self._closed = False
        self._bug: Exception | None = None

    def locate(self) -> RunFiles | None:
        return self._current

    def why_empty(self) -> str:
        return self._survey.why_empty

    def observe(self) -> Outside:
        if self._bug:
            raise self._bug
        if self._copier is None and not self._reporting:
            self._copier = threading.Thread(target=self._keep_copying, daemon=True)
            self._copier.start()
        outside = self._outside
        if outside.disconnected is not None:
            return outside._replace(disconnected=time.monotonic() - self._last_answer)
        share = min(0.99, self._copied_bytes / self._history_bytes)
        return outside if outside.copied is None else outside._replace(copied=share)

    def observe_folder(self, files: RunFiles, named: str | None, trainer: Trainer) -> Folder | None:
        folder = self._mirror.remote(files.folder) if files.folder else named
        if not folder or not folder.startswith("/"):
            return None
        if self._reporting:
            try:
                return list_folder(self._mirror, self._address.host, folder, trainer)
            except DisconnectedError as error:
                raise UnreadableError(f"disconnected: {error}") from None
        if self._wanted != (folder, trainer):
            self._has_listed.clear()
            self._wanted = folder, trainer
            self._wake.set()
        if self._outside == Outside() and not self._has_listed.wait(_FIRST_LISTING_WAIT):
            self._has_listed.set()
        key, listed = self._listed
        return listed if key == self._wanted else None

    def every_run(self) -> list[Source]:
        return [OneRun(self, run) for run in self._copy_for_report(only_newest=False)] or [self]

    def wait_for_everything(self) -> None:
        self._current = next(iter(self._copy_for_report(only_newest=True)), None)

    def close(self) -> None:
        self._closed = True
        self._wake.set()
        self._mirror.link.close()
        if self._copier:
            self._copier.join(1)
        shutil.rmtree(self._mirror.root, ignore_errors=True)

    def _copy_for_report(self, only_newest: bool) -> list[RunFiles]:
        self._reporting, self._outside = True, Outside()
        try:
            runs = sorted(self._survey.runs(), key=last_written)[-1 if only_newest else 0 :]
            return [self._copy(self._trimmed(run)) for run in runs]
        except DisconnectedError as error:
            raise UnreadableError(f"disconnected: {error}") from None

    def _keep_copying(self) -> None:
        retry, connected = _FIRST_RETRY, True
        while not self._closed:
            self._wake.clear()
            try:
                if not connected:
                    self._mirror.connect(Link(self._address, attended=False))
                    connected = True
                self._refresh()
                retry, self._outside = _FIRST_RETRY, Outside()
            except DisconnectedError as error:
                self._mirror.link.close()
                connected = False
                self._outside = self._outside._replace(disconnected=0.0, problem=f"disconnected ({error})")
                retry = min(_LONGEST_RETRY, 1.5 * retry)
            except UnreadableError as error:
                self._outside = Outside(problem=str(error))
            except OSError as error:
                self._outside = Outside(problem=f"it cannot be copied here: {(error.strerror or '').lower()}")
            except Exception as error:
                self._bug = error
                return
            if connected:
                self._last_answer = time.monotonic()
            self._wake.wait(_POLL_SECONDS if connected else retry)
        self._mirror.link.close()

    def _refresh(self) -> None:
        if (started := time.monotonic()) >= self._next_search:
            run = self._newest.among(self._survey.runs())
            self._next_search = started + max(_SEARCH_SECONDS, (time.monotonic() - started) / _SEARCH_SHARE)
            self._mirror.root.touch()  # so that it is not taken for a leftover
            if run:
                self._current = self._trimmed(run)
        if self._current:
            self._copy(self._current)
        wanted = self._wanted
        if wanted and (wanted != self._listed[0] or time.monotonic() >= self._next_listing):
            self._listed = wanted, list_folder(self._mirror, self._address.host, *wanted)
            self._next_listing = time.monotonic() + _FOLDER_SECONDS
            self._has_listed.set()

    def _trimmed(self, run: RunFiles) -> RunFiles:
        """Under its name on the far side, and without event files that would cost more than they add."""
        texts = tuple(stream for stream in run.streams if not stream.is_dir())
        events = [path for stream in run.streams if stream.is_dir() for path in self._paths(stream)]
        size = sum(entry.size for path in events if (entry := self._survey.entries.get(path)))
        takes_events = self._takes_events.setdefault(run.source, not texts or size <= _MOST_EXTRA_EVENT_BYTES)
        source = self._address.prefix + self._mirror.remote(Path(run.source))
        return run._replace(source=source, streams=run.streams if takes_events else texts)

    def _paths(self, stream: Path) -> list[str]:
        return [self._mirror.remote(file) for file in event_files(current_file(stream))]

    def _copy(self, run: RunFiles) -> RunFiles:
        entries = self._mirror.look_at([path for stream in run.streams for path in self._paths(stream)])
        missing = sum(self._mirror.missing_bytes(path, entry) for path, entry in entries.items())
        self._history_bytes = max(1, self._copied_bytes + missing)
        for path, entry in entries.items():
            self._mirror.copy(path, entry)
        return run

    def _count(self, copied: int) -> None:
        self._copied_bytes += copied
        self._last_answer = time.monotonic()

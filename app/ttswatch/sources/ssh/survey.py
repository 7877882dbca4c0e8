"""Finds the runs at a path on the far side, and lists their folders."""

import os
from collections.abc import Iterable
from contextlib import suppress
from fnmatch import fnmatchcase
from pathlib import PurePosixPath

from ttslog.events import UnreadableError
from ttslog.trainer import Settings, Trainer
from ttswatch.run.surroundings import FileInfo, Folder
from ttswatch.sources.discovery import (
    CAPTURE_SUFFIXES,
    DEEPEST,
    LOG_FILE_NAMES,
    SKIPPED_FOLDERS,
    find_runs,
    run_of_file,
)
from ttswatch.sources.eventfiles import EVENT_MARK
from ttswatch.sources.folder import KEPT_PREFIX, KEPT_SUFFIX, observe_folder
from ttswatch.sources.source import RunFiles
from ttswatch.sources.ssh.listing import Entry, read_free_bytes
from ttswatch.sources.ssh.mirror import Mirror

_HEAD_BYTES = 1 << 18  # of a file whose name does not tell whether it is a log
_MOST_CAPTURES = 20
_LARGEST_DOCUMENT = 32 << 20


class Survey:
    """Lays out empty files as the far side has them, and fetches only as much as it takes to tell what they are."""

    def __init__(self, mirror: Mirror, path: str) -> None:
        self.entries: dict[str, Entry] = {}
        self.why_empty = "no such file or folder"
        self._mirror, self._path = mirror, path
        self._peeked: dict[str, int] = {}

    def runs(self) -> list[RunFiles]:
        answer = self._mirror.link.ask("resolve", self._path)
        self.why_empty = "no training log in this folder" if answer.succeeded else "no such file or folder"
        if not answer.succeeded:
            return []
        folder, _, name = os.fsdecode(answer.data).partition("\n")
        return self._run_of_file(str(PurePosixPath(folder, name))) if name else self._runs_in(folder)

    def _run_of_file(self, path: str) -> list[RunFiles]:
        self.entries = self._mirror.look_at([path])
        if path in self.entries and not self._mirror.local(path).exists():
            self._mirror.copy(path, self.entries[path], _HEAD_BYTES)
        return [run_of_file(self._mirror.local(path))] if self.entries else []

    def _runs_in(self, folder: str) -> list[RunFiles]:
        mirror = self._mirror
        found = mirror.entries(mirror.link.ask("search", folder, *_search_terms()).data)
        self.entries = {str(PurePosixPath(folder, path)): entry for path, entry in found.items()}
        logs = [path for path in self.entries if PurePosixPath(path).name in LOG_FILE_NAMES]
        events = [path for path in self.entries if EVENT_MARK in PurePosixPath(path).name]
        others = sorted(self.entries.keys() - {*logs, *events}, key=lambda path: -self.entries[path].modified)
        for path in (*logs, *events, *others[:_MOST_CAPTURES]):
            mirror.mark(path, self.entries[path])
        self._peek_at(path for path in logs if run_of_file(mirror.local(path)).folder is None)
        if not any(run_of_file(mirror.local(path)).folder for path in logs):
            self._peek_at(others[:_MOST_CAPTURES])
        return find_runs(mirror.local(folder)) if self.entries else []

    def _peek_at(self, paths: Iterable[str]) -> None:
        for path in paths:
            entry = self.entries[path]
            length = min(entry.size, _HEAD_BYTES)
            if self._peeked.get(path) != length and not (path.endswith(".ipynb") and entry.size > _LARGEST_DOCUMENT):
                with suppress(UnreadableError):
                    self._mirror.copy(path, entry, _HEAD_BYTES)
                self._peeked[path] = length


def _search_terms() -> list[str]:
    def any_of(test: str, patterns: Iterable[str]) -> list[str]:
        return ["(", *[word for pattern in sorted(patterns) for word in ("-o", test, pattern)][1:], ")"]

    skipped = [
        "(",
        *any_of("-name", {".?*", *SKIPPED_FOLDERS}),
        "-o",
        "-path",
        "." + "/*" * (DEEPEST + 3),
        ")",
        "-prune",
    ]
    captures = ["!", "-path", "./*/*/*", *any_of("-name", (f"*{suffix}" for suffix in CAPTURE_SUFFIXES))]
    logs = any_of("-name", {f"*{EVENT_MARK}*", *LOG_FILE_NAMES})
    return [*skipped, "-o", "-type", "f", "(", *logs, "-o", *captures, ")"]


def list_folder(mirror: Mirror, host: str, folder: str, trainer: Trainer) -> Folder | None:
    """`folder` may come from a log, so it is given to nothing but the shell's own `cd`."""
    config = [trainer.config_name] if trainer.config_name else []
    globs = [glob.replace("{run}", "*") for glob in trainer.checkpoint_names]
    answer = mirror.link.ask("match", folder, *globs, *config)
    if not answer.succeeded:
        return None
    path, space, *_ = *os.fsdecode(answer.data).split("\n"), ""
    entries = mirror.entries(answer.data)
    checkpoints = {
        name: _describe(mirror, name, entries)
        for glob in trainer.checkpoint_names
        for name in entries
        if name.count("/") == glob.count("/") and fnmatchcase(name, glob.replace("{run}", PurePosixPath(path).name))
    }
    settings = _settings(mirror, path, trainer, entries.get(trainer.config_name or ""))
    return Folder(path, checkpoints, read_free_bytes(space), settings, _kept(mirror, path, config), host)


def _describe(mirror: Mirror, name: str, entries: dict[str, Entry]) -> FileInfo:
    entry = entries[name]
    parts = [each for path, each in entries.items() if path.startswith(f"{name}/")] if entry.is_folder else []
    return FileInfo(sum(each.size for each in parts or [entry]), max(map(mirror.local_time, (entry, *parts))))


def _settings(mirror: Mirror, folder: str, trainer: Trainer, config: Entry | None) -> Settings:
    if config and config.size < _LARGEST_DOCUMENT:
        with suppress(UnreadableError):
            mirror.copy(f"{folder}/{trainer.config_name}", config)
    copied = observe_folder(mirror.local(folder), trainer) if config else None
    return copied.settings if copied else Settings()


def _kept(mirror: Mirror, folder: str, config: list[str]) -> dict[int, str]:
    """What a ttswatch on that machine holds."""
    entries = mirror.entries(mirror.link.ask("match", folder + KEPT_SUFFIX, f"{KEPT_PREFIX}*").data)
    places = (path.removeprefix(KEPT_PREFIX).partition("/") for path in entries)
    return {
        int(step): f"{folder}{KEPT_SUFFIX}/{KEPT_PREFIX}{step}/{name}"
        for step, _, name in places
        if step.isdecimal() and name and name not in config
    }

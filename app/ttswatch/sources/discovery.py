"""Finds the runs in a folder."""

import fnmatch
import os
import re
from collections import deque
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from ttslog.formats import decode
from ttslog.parser import recognise
from ttslog.text import clean
from ttslog.trainers import TRAINERS
from ttswatch.sources.source import RunFiles

DEEPEST = 4
MOST_FOLDERS = 5000
_MOST_ENTRIES = 5000  # a folder with more is a dataset
_SNIFFED_BYTES = 2 << 20
_MOST_SNIFFED = 50
_SKIPPED = {"site-packages", "node_modules", "__pycache__"}
_CAPTURE_SUFFIXES = (".log", ".txt", ".out", ".err", ".ipynb")
_LOG_NAME = re.compile("|".join(fnmatch.translate(name) for each in TRAINERS.values() for name in each.log_names))


class _Listing(NamedTuple):
    folders: list[Path]
    logs: list[Path]  # named as some trainer names its log
    captures: list[Path]  # might hold console output


def run_of_file(path: Path) -> RunFiles:
    if _LOG_NAME.match(path.name):
        return RunFiles(path.absolute().parent.name, str(path), (path,), path.parent)
    return RunFiles(path.name, str(path), (path,))


def find_runs(root: Path) -> list[RunFiles]:
    """A run folder is one run. Console captures count only where no trainer's own log is found."""
    runs: list[RunFiles] = []
    captures: list[Path] = []
    queue = deque([(root, 0)])
    for _ in range(MOST_FOLDERS):
        if not queue:
            break
        folder, depth = queue.popleft()
        try:
            listing = _list(folder, folder.stat().st_mtime_ns)
        except OSError:
            if folder == root:
                raise
            continue
        if listing.logs:
            runs.append(RunFiles(folder.resolve().name, str(folder), tuple(listing.logs), folder))
        elif depth < DEEPEST:
            queue += [(child, depth + 1) for child in listing.folders]
        if depth <= 1:
            captures += listing.captures
    if runs:
        return runs
    newest = sorted(captures, key=modified, reverse=True)[:_MOST_SNIFFED]
    return [run_of_file(path) for path in newest if _is_capture(path, modified(path))]


def modified(path: Path) -> float:
    try:
        return path.stat().st_mtime
    except OSError:
        return 0.0


@lru_cache(MOST_FOLDERS)
def _list(folder: Path, _modified: int) -> _Listing:
    listing = _Listing([], [], [])
    with os.scandir(folder) as entries:
        for _, entry in zip(range(_MOST_ENTRIES), entries, strict=False):
            if entry.name.startswith(".") or entry.name in _SKIPPED:
                continue
            if entry.is_dir():
                listing.folders.append(folder / entry.name)
            elif _LOG_NAME.match(entry.name):
                listing.logs.append(folder / entry.name)
            elif entry.name.endswith(_CAPTURE_SUFFIXES) and entry.is_file():
                listing.captures.append(folder / entry.name)
    listing.logs.sort()
    return listing


@lru_cache(4 * _MOST_SNIFFED)
def _is_capture(path: Path, _modified: float) -> bool:
    try:
        with path.open("rb") as file:
            return recognise(clean(decode(file.read(_SNIFFED_BYTES)))) is not None
    except OSError:
        return False

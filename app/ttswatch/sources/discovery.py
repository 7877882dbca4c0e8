"""Finds the runs in a folder, and the files that make up each."""

import os
import re
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from fnmatch import fnmatch
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from ttslog.events import Recognised, UnreadableError
from ttslog.formats import DocumentFormat, choose_format, decode
from ttslog.parser import recognise
from ttslog.tags import EVAL_WORDS
from ttslog.text import clean
from ttslog.trainer import Trainer
from ttslog.trainers import TRAINERS
from ttswatch.sources.eventfiles import EVENT_MARK, event_files, split_of_folder, started
from ttswatch.sources.source import RunFiles

DEEPEST = 4
MOST_FOLDERS = 5000
_MOST_ENTRIES = 5000  # a folder with more is a dataset
_SNIFFED_BYTES = 2 << 20
_SNIFFED_FIRST = 1 << 16
_LARGEST_SNIFFED_NOTEBOOK = 32 << 20
_MOST_SNIFFED = 50
SKIPPED_FOLDERS = {"site-packages", "node_modules", "__pycache__"}
CAPTURE_SUFFIXES = (".log", ".txt", ".out", ".err", ".ipynb", ".jsonl", ".csv")
_LOG_NAMES = list(dict.fromkeys(name for trainer in TRAINERS.values() for name in trainer.log_names))
LOG_FILE_NAMES = {name.rpartition("/")[2] for name in _LOG_NAMES}
# Anyone may give a file these names, so only what it holds makes it a trainer's own log.
_COMMON_NAMES = ("train.log", "stdout.log", "log.txt", "metrics.csv")
_EVENT_FOLDER = rf"(?i)train|training|{EVAL_WORDS}|test|tensorboard|tb"
_STATE = "trainer_state.json"
_STATE_FOLDER = r"checkpoint-(\d{1,15})"
_NEWEST_STATE = Path("checkpoint-*", _STATE)


class _Listing(NamedTuple):
    folders: list[Path]
    logs: set[str]  # named as some trainer names its log
    captures: list[Path]  # might hold console output
    has_events: bool


def run_of_file(path: Path) -> RunFiles:
    """With the run folder, if the file's name tells it, and with any other half of the same log."""
    whole = path.absolute()
    if path.name == _STATE and re.fullmatch(_STATE_FOLDER, whole.parent.name):
        return RunFiles(whole.parent.parent.name, str(path), (path,), whole.parent.parent)
    if EVENT_MARK in path.name:
        return RunFiles(whole.parent.name, str(path), (path,), path.parent)
    for name in _LOG_NAMES:
        if whole.match(name) and (trainer := _owner(path, name)):
            folder = whole.parents[name.count("/")] if "/" in name else path.parent
            parts = [folder / each for each in trainer.log_names] if "/" in name else [path]
            return RunFiles(folder.absolute().name, str(path), tuple(parts), folder)
    return RunFiles(path.name, str(path), (path,))


def find_runs(root: Path) -> list[RunFiles]:
    """A run folder is one run. Console captures count only where no trainer's own log is found."""
    runs: list[RunFiles] = []
    captures: list[Path] = []
    claimed: set[Path] = set()
    has_own_log = False
    queue = deque([(root, 0)])
    for _ in range(MOST_FOLDERS):
        if not queue:
            break
        folder, depth = queue.popleft()
        try:
            listing = _listing(folder)
            logs = _own_logs(folder, listing)
            streams = [] if folder in claimed else _streams(folder, listing, logs)
        except OSError:
            if folder == root:
                raise
            continue
        if streams:
            runs.append(RunFiles(_name(folder), str(folder), tuple(streams), folder))
            claimed.update(each for stream in streams for each in (stream, stream.parent))
            has_own_log |= bool(logs)
        if depth < DEEPEST + (folder.name == "lightning_logs"):
            queue += [(child, depth + 1) for child in listing.folders if not _is_part(child, streams)]
        captures += listing.captures if depth <= 1 else [folder / name for name in listing.logs]
    newest = [] if has_own_log else sorted(set(captures) - claimed, key=modified, reverse=True)[:_MOST_SNIFFED]
    found = [(path, trainer) for path in newest if (trainer := _sniff(path))]
    known = bool(runs) or any(not trainer.generic for _, trainer in found)
    return runs + [run_of_file(path) for path, trainer in found if not (known and trainer.generic)]


def current_file(stream: Path) -> Path:
    """Each of Hugging Face's checkpoints holds the whole history so far, so that stream is the newest one's."""
    if stream.parent.name != _NEWEST_STATE.parent.name:
        return stream
    files = stream.parent.parent.glob(str(_NEWEST_STATE))
    numbered = [(int(found[1]), file) for file in files if (found := re.fullmatch(_STATE_FOLDER, file.parent.name))]
    return max(numbered, default=(0, stream))[1]


def modified(path: Path) -> float:
    """When a stream last changed."""
    try:
        return max((file.stat().st_mtime for file in event_files(current_file(path))), default=0.0)
    except OSError:
        return 0.0


def _name(folder: Path) -> str:
    """Lightning calls every first run `version_0`."""
    folder = folder.resolve()
    return f"{folder.parent.parent.name}/{folder.name}" if folder.parent.name == "lightning_logs" else folder.name


def _own_logs(folder: Path, listing: _Listing) -> dict[Path, Trainer]:
    subfolders = {child.name for child in listing.folders}
    paths = {
        folder / name: name
        for name in _LOG_NAMES
        if name in listing.logs or (name.partition("/")[0] in subfolders and (folder / name).is_file())
    }
    if _STATE not in listing.logs and any(re.fullmatch(_STATE_FOLDER, name) for name in subfolders):
        paths |= {folder / _NEWEST_STATE: _STATE} if current_file(folder / _NEWEST_STATE).exists() else {}
    return {path: trainer for path, name in paths.items() if (trainer := _owner(path, name))}


def _owner(path: Path, log_name: str) -> Trainer | None:
    candidates = [_sniff(path)] if path.name in _COMMON_NAMES else TRAINERS.values()
    return next((trainer for trainer in candidates if trainer and log_name in trainer.log_names), None)


def _streams(folder: Path, listing: _Listing, logs: dict[Path, Trainer]) -> list[Path]:
    """In order of priority. A state that is saved only with checkpoints lags behind the event files."""
    globs = tuple(glob for trainer in logs.values() for glob in trainer.event_folders)
    events = sorted(_event_folders(folder, listing, globs), key=lambda each: split_of_folder(each) == "eval")
    if [each.name for each in events] == ["test"] and not logs and not listing.has_events:
        return []  # a run of that name
    states = [path for path in logs if path.name == _STATE]
    if states and (folder / "runs").is_dir() and event_files(folder / "runs"):
        events.append(folder / "runs")
    texts = [path for path in logs if path not in states]
    if events and not texts:
        # A capture from before the newest launch would give that one another's ending.
        since = max((started(file) for each in events for file in event_files(each)), default=0)
        fresh = sorted((path for path in listing.captures if modified(path) >= since), key=modified, reverse=True)
        texts = [path for path in fresh[:_MOST_SNIFFED] if (trainer := _sniff(path)) and not trainer.generic][:1]
    return [*texts, *events, *states]


def _event_folders(folder: Path, listing: _Listing, globs: tuple[str, ...], depth: int = 2) -> Iterator[Path]:
    if listing.has_events:
        yield folder
    for child in listing.folders if depth else ():
        if re.fullmatch(_EVENT_FOLDER, child.name) or any(fnmatch(child.name, glob) for glob in globs):
            with suppress(OSError):
                if not _own_logs(child, inner := _listing(child)):
                    yield from _event_folders(child, inner, (), depth - 1)


def _is_part(child: Path, streams: list[Path]) -> bool:
    """Of the run that has these streams, so that no other run is to be looked for in it."""
    in_checkpoints = any(stream.name == _STATE for stream in streams) and re.fullmatch(_STATE_FOLDER, child.name)
    return child in streams or bool(in_checkpoints)


def _listing(folder: Path) -> _Listing:
    return _list(folder, folder.stat().st_mtime_ns)


@lru_cache(MOST_FOLDERS)
def _list(folder: Path, _modified: int) -> _Listing:
    folders, logs, captures, has_events = [], set(), [], False
    with os.scandir(folder) as entries:
        for _, entry in zip(range(_MOST_ENTRIES), entries, strict=False):
            if entry.name.startswith(".") or entry.name in SKIPPED_FOLDERS:
                continue
            if entry.is_dir():
                folders.append(folder / entry.name)
                continue
            has_events |= EVENT_MARK in entry.name
            if entry.name in LOG_FILE_NAMES:
                logs.add(entry.name)
            if entry.name.endswith(CAPTURE_SUFFIXES) and entry.is_file():
                captures.append(folder / entry.name)
    return _Listing(sorted(folders), logs, captures, has_events)


def _sniff(path: Path) -> Trainer | None:
    """Whose log this is, by its first bytes. Those of a log that grows are not read again."""
    try:
        status = path.stat()
        if path.suffix == ".ipynb":
            return _notebook_trainer(path, status.st_mtime_ns) if status.st_size < _LARGEST_SNIFFED_NOTEBOOK else None
        first = _text_trainer(path, status.st_ino, min(status.st_size, _SNIFFED_FIRST))
        if (first and not first.generic) or path.suffix in (".csv", ".jsonl"):
            return first
        return _text_trainer(path, status.st_ino, min(status.st_size, _SNIFFED_BYTES))
    except (OSError, UnreadableError):
        return None


@lru_cache(MOST_FOLDERS)
def _text_trainer(path: Path, _inode: int, length: int) -> Trainer | None:
    with path.open("rb") as file:
        text = clean(decode(file.read(length)))
    found = recognise(text) or recognise(text[:_SNIFFED_FIRST], generic=True)
    return found and found[1]


@lru_cache(4 * _MOST_SNIFFED)
def _notebook_trainer(path: Path, _modified: int) -> Trainer | None:
    """Only its outputs count: source cells quote the trainer's format strings."""
    data = path.read_bytes()
    found = choose_format(data)
    events = found.read(data).events if isinstance(found, DocumentFormat) else []
    return next((event.trainer for event in reversed(events) if isinstance(event, Recognised)), None)

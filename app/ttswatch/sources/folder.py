"""Observes a run folder: checkpoints, free space and config."""

import json
import shutil
from collections.abc import Iterator
from fnmatch import fnmatch
from functools import lru_cache
from pathlib import Path
from stat import S_ISDIR

from ttslog.formats import decode
from ttslog.trainer import Settings, Trainer
from ttswatch.run.surroundings import FileInfo, Folder

KEPT_SUFFIX = ".good"
KEPT_PREFIX = "step_"
_LARGEST_CONFIG = 16 << 20


def kept_folder(run_folder: Path) -> Path:
    run_folder = run_folder.resolve()
    return run_folder.parent / (run_folder.name + KEPT_SUFFIX)


def observe_folder(path: Path, trainer: Trainer) -> Folder | None:
    try:
        checkpoints = {name: _describe(path / name) for name in _checkpoint_names(path, trainer)}
        disk = shutil.disk_usage(path)
        kept = list_kept(path, trainer)
    except OSError:
        return None
    # Some network mounts report no size at all, which is not a full disk.
    free = disk.free if disk.total else None
    return Folder(str(path.absolute()), checkpoints, free, _settings(path, trainer), kept)


def list_kept(run_folder: Path, trainer: Trainer) -> dict[int, str]:
    """A step's folder that holds anything else has been put to other use, and is no longer ttswatch's."""
    kept = {}
    for folder in kept_folder(run_folder).glob(f"{KEPT_PREFIX}*/"):
        step = folder.name.removeprefix(KEPT_PREFIX)
        files = [file for file in folder.iterdir() if file.name != trainer.config_name]
        if step.isdecimal() and len(files) == 1 and not files[0].name.startswith("."):
            kept[int(step)] = str(files[0])
    return kept


def _describe(path: Path) -> FileInfo:
    """Hugging Face's checkpoints are folders."""
    status = path.stat()
    parts = [each.stat() for each in path.iterdir()] if S_ISDIR(status.st_mode) else []
    size = sum(each.st_size for each in parts or [status])
    return FileInfo(size, max(each.st_mtime for each in (status, *parts)))


def _checkpoint_names(path: Path, trainer: Trainer) -> Iterator[str]:
    """Relative to the run folder."""
    for glob in trainer.checkpoint_names:
        place, _, pattern = glob.rpartition("/")
        if "*" in place:
            places = [each.name for each in path.glob(place)]
        else:
            places = [place.format(run=path.resolve().name) if "{" in place else place]
        for each in places:
            if (path / each).is_dir():
                names = _matching(path / each, (path / each).stat().st_mtime_ns, pattern)
                yield from (f"{each}/{name}" if each else name for name in names)


@lru_cache(1024)
def _matching(folder: Path, _modified: int, pattern: str) -> list[str]:
    return [file.name for file in folder.iterdir() if fnmatch(file.name, pattern)]


def _settings(folder: Path, trainer: Trainer) -> Settings:
    """A config only adds to the log, so one that is missing or half written is no error."""
    if trainer.config_name is None:
        return Settings()
    try:
        status = (folder / trainer.config_name).stat()
        if status.st_size > _LARGEST_CONFIG:
            return Settings()
        return _read_settings(folder / trainer.config_name, (status.st_mtime_ns, status.st_size), trainer)
    except OSError:
        return Settings()


@lru_cache(256)
def _read_settings(path: Path, _version: tuple[int, int], trainer: Trainer) -> Settings:
    try:
        config = json.loads(decode(path.read_bytes()))
    except (ValueError, RecursionError):
        return Settings()
    return trainer.read_settings(config) if isinstance(config, dict) else Settings()

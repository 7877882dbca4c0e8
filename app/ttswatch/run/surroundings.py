"""What was observed about a run from outside its log."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

from ttslog.trainer import Settings


class FileInfo(NamedTuple):
    size: int
    modified: float


class Folder(NamedTuple):
    """The run folder, as last listed."""

    path: str
    checkpoints: Mapping[str, FileInfo]
    free_bytes: int | None = None
    settings: Settings = Settings()
    kept: Mapping[int, str] = {}  # by step, the checkpoints that --keep-good holds


@dataclass(frozen=True)
class Surroundings:
    now: float = 0.0  # Unix time
    quiet: float = 0.0  # seconds since the log last grew
    seen_growing: bool = False
    longest_quiet: float = 0.0  # the longest pause that was seen to end
    folder: Folder | None = None
    writer_ended: bool = False
    deleted: bool = False
    last_line: str = ""
    earlier_checkpoint: str | None = None  # of the unfinished run that this one took over from
    problem: str | None = None  # why there is nothing, or nothing more, to read

"""What was observed about a run from outside its log."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

from ttslog.events import Outcome
from ttslog.trainer import Settings
from ttswatch.run.gpu import Gpu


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
    host: str | None = None  # set if `path` is another machine's


class Exit(NamedTuple):
    """How the trainer ended, as its parent or its scheduler tells it."""

    outcome: Outcome
    reason: str  # a clause, such as "it exited with status 1"
    advice: str = ""


class Job(NamedTuple):
    """A scheduler's job that is not over yet."""

    described: str  # such as "job 12 is pending (Priority)"
    running: bool
    ends_at: float | None = None  # the Unix time of its limit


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
    exit: Exit | None = None
    job: Job | None = None
    disconnected: float | None = None  # for how many seconds the log has been out of reach
    excused_quiet: float = 0.0  # the part of `quiet` that passed before the job last left the queue
    gpus: tuple[Gpu, ...] = ()  # of this machine, while the run is watched live on it

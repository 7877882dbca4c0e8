"""What a parser can say about a log.

A `position` counts characters of the stream's cleaned text. Records come in batches, so it is the position,
not the order of the events, that says whether a checkpoint or an epoch came before a given record.
"""

from __future__ import annotations

from dataclasses import dataclass
from enum import Enum
from typing import TYPE_CHECKING, Literal, NamedTuple, TypeAlias

import numpy as np

if TYPE_CHECKING:
    from ttslog.trainer import Trainer

Floats: TypeAlias = np.ndarray[tuple[int, ...], np.dtype[np.float64]]
Ints: TypeAlias = np.ndarray[tuple[int, ...], np.dtype[np.int64]]
Bools: TypeAlias = np.ndarray[tuple[int, ...], np.dtype[np.bool_]]
Split: TypeAlias = Literal["train", "eval"]
SPLITS: tuple[Split, ...] = ("train", "eval")
MOST_METRICS = 1000  # of one split in one stream; each takes 10 bytes for every record


class UnreadableError(Exception):
    """The input cannot be read as a training log. The message says why, in one line."""


class Recognised(NamedTuple):
    """The stream is this trainer's. Whatever was made of it before is void."""

    trainer: Trainer


class Column(NamedTuple):
    """One metric, row for row with its records. `values` is NaN where the metric is not `present`."""

    values: Floats
    present: Bools
    spoiled_mean: Bools  # the running mean printed beside the value was not finite


@dataclass(frozen=True)
class Records:
    """Records of one launch, in order of step. `times` is seconds on the log's own clock, or NaN."""

    split: Split
    steps: Ints
    positions: Ints
    times: Floats
    columns: dict[str, Column]

    def part(self, rows: slice) -> Records:
        """With the metrics that it has, in the order in which they first come."""
        firsts = {name: int(column.present[rows].argmax()) for name, column in self.columns.items()}
        columns = {
            name: Column(column.values[rows], column.present[rows], column.spoiled_mean[rows])
            for name in sorted(firsts, key=firsts.__getitem__)
            if (column := self.columns[name]).present[rows][firsts[name]]
        }
        return Records(self.split, self.steps[rows], self.positions[rows], self.times[rows], columns)


class Launch(NamedTuple):
    position: int


class Phase(Enum):
    SETUP = "setting up"
    LOADER = "building the data loader"
    TRAINING = "training"
    EVALUATING = "evaluating"


class Progress(NamedTuple):
    """Where the current launch stands. Each one replaces the last."""

    phase: Phase = Phase.SETUP
    epoch: int | None = None
    epoch_total: int | None = None  # as the trainer prints it
    last_epoch: int | None = None  # the number that the final epoch will have
    epoch_first_step: int | None = None
    epoch_steps: int | None = None
    last_step: int | None = None  # for trainers that count to a step
    step_seconds: float | None = None  # for logs that state one pace for the whole launch


class Epoch(NamedTuple):
    """The start of an epoch. `time` is NaN in a log with no clock."""

    position: int
    number: int
    time: float


class Checkpoint(NamedTuple):
    position: int
    step: int
    path: str
    best: bool = False


class Topic(Enum):
    FOLDER = "text: the run folder, on the machine that trained"
    RESTORED = "weights were loaded; numbers: the step they were saved at, if known"
    LAYERS_RESTORED = "only some weights were loaded; numbers: restored, all"
    LAYER_MISSING = "text: a layer that could not be restored"
    DISCARDED_CHARACTER = "text: a character that the tokenizer drops"
    EXTRA_STARTUP = "the script started again while this launch was training"
    LOSS_SCALE = "an update overflowed and was skipped; numbers: the new fp16 loss scale"
    MODEL = "text: the model or fork, where the log names it and its metrics do not"
    CAPPED = "a value was printed at its display cap, and is left out; text: the metric; numbers: the cap, the step"
    PARTIAL_MEAN = "a record is a sum over part of an interval, divided by the whole; numbers: its step"
    RUNNING_MEAN = "text: a metric that is printed only as a running mean; numbers: over how many steps"
    STEPS_COUNTED = "the log has no step, so its records are numbered from 1"
    RATE_ROUNDED = "the learning rate is printed rounded; numbers: to a multiple of what"


class Note(NamedTuple):
    position: int
    topic: Topic
    text: str = ""
    numbers: tuple[float, ...] = ()


class Skipped(NamedTuple):
    """Lines or values that looked like records, and could not be read or were past a limit."""

    total: int


class Frame(NamedTuple):
    file: str
    line: int | None
    function: str


class Failure(NamedTuple):
    """One exception of a chain, or one last line from the shell, the scheduler or a native library."""

    position: int
    type: str  # empty when it is no Python exception
    message: str
    frames: tuple[Frame, ...] = ()
    detail: str = ""  # the text that follows the message
    fatal: bool = True  # False when the program may have caught it and gone on


class Outcome(Enum):
    FINISHED = "finished"
    INTERRUPTED = "interrupted"
    TIME_LIMIT = "time limit"
    CRASHED = "crashed"
    UNEXPLAINED = "interrupted or crashed"


class End(NamedTuple):
    position: int
    outcome: Outcome
    folder_removed: bool = False


Event: TypeAlias = Recognised | Records | Launch | Progress | Epoch | Checkpoint | Note | Skipped | Failure | End

"""What one stream has said so far."""

from __future__ import annotations

import copy
import sys
from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from pathlib import PurePosixPath
from typing import NamedTuple

import numpy as np

from ttslog import events
from ttslog.events import SPLITS, Checkpoint, End, Epoch, Failure, Note, Outcome, Progress, Skipped, Split, Topic
from ttslog.trainer import UNKNOWN
from ttslog.trainers import tensorboard
from ttswatch.run.table import Table

_MOST_FAILURES = 50


class Launch(NamedTuple):
    """One start or resume of training. `first_rows` is where its records begin in each table."""

    position: int
    first_rows: dict[Split, int]
    progress: Progress = Progress()
    failures: tuple[Failure, ...] = ()
    end: End | None = None


class Log:
    def __init__(self) -> None:
        self._clear()

    def _clear(self) -> None:
        self.origin = object()  # shared with forks; new whenever what was read before is void
        self.trainer = UNKNOWN
        self.of_events = False  # read from TensorBoard's files
        self.tables = {split: Table() for split in SPLITS}
        self.launches: list[Launch] = []
        self.epochs: list[Epoch] = []
        self.checkpoints: list[Checkpoint] = []
        self.notes: dict[Topic, list[Note]] = {topic: [] for topic in Topic}
        self.skipped = 0

    def fork(self) -> Log:
        twin = copy.copy(self)
        twin.tables = {split: table.fork() for split, table in self.tables.items()}
        twin.launches, twin.epochs, twin.checkpoints = self.launches[:], self.epochs[:], self.checkpoints[:]
        twin.notes = {topic: notes[:] for topic, notes in self.notes.items()}
        return twin

    def apply(self, news: Iterable[events.Event]) -> None:
        for event in news:
            match event:
                case Epoch():
                    self.epochs.append(event)
                case Checkpoint():
                    self.checkpoints.append(event)
                case Note():
                    self.notes[event.topic].append(event)
                case Skipped():
                    self.skipped += event.total
                case events.Recognised():
                    self._clear()
                    self.trainer, self.of_events = event.trainer, event.trainer is tensorboard.TRAINER
                case events.Launch():
                    self._launch(event.position)
                case _:
                    if not self.launches:
                        self._launch(0)
                    self.launches[-1] = self._advance(self.launches[-1], event)

    def _launch(self, position: int) -> None:
        self.launches.append(Launch(position, {split: len(table) for split, table in self.tables.items()}))

    def _advance(self, launch: Launch, event: events.Records | Progress | Failure | End) -> Launch:
        match event:
            case events.Records():
                self.tables[event.split].append(event)
                return launch._replace(failures=())  # it went on, so it survived them
            case Progress():
                return launch._replace(progress=event)
            case Failure():
                after_the_end = launch.end and launch.end.outcome not in (Outcome.CRASHED, Outcome.UNEXPLAINED)
                if after_the_end or len(launch.failures) >= _MOST_FAILURES:
                    return launch
                return launch._replace(failures=(*launch.failures, event))
            case End():
                return launch._replace(end=event) if _says_more(event, launch) else launch

    def rows(self, split: Split, launch: int) -> range:
        following = self.launches[launch + 1 : launch + 2]
        end = following[0].first_rows[split] if following else len(self.tables[split])
        return range(self.launches[launch].first_rows[split], end)

    def launch_at(self, position: int) -> int:
        return max(0, bisect_right(self.launches, position, key=lambda launch: launch.position) - 1)

    def notes_of(self, launch: int, topic: Topic) -> list[Note]:
        notes = self.notes[topic]
        bounds = [bisect_left(notes, each.position + 1, key=_position) for each in self.launches[launch : launch + 2]]
        return notes[bounds[0] : bounds[1] if len(bounds) > 1 else None]

    def epochs_of(self, launch: int) -> list[Epoch]:
        bounds = [bisect_left(self.epochs, each.position, key=_position) for each in self.launches[launch : launch + 2]]
        return self.epochs[bounds[0] : bounds[1] if len(bounds) > 1 else None]

    def step_at(self, position: int) -> int | None:
        """The step of the last record before `position`."""
        for table in self.tables.values():
            if row := int(np.searchsorted(table.positions, position, "right")):
                return int(table.steps[row - 1])
        return None

    def last_step_of(self, epoch: int) -> int | None:
        """The step of an epoch's last record, the last time that it was trained."""
        for index in reversed(range(len(self.epochs))):
            if self.epochs[index].number == epoch:
                following = self.epochs[index + 1 : index + 2]
                return self.step_at(following[0].position - 1 if following else sys.maxsize)
        return None

    def named_folder(self) -> str | None:
        """The run folder, if the log names it, or saves a checkpoint where the trainer keeps them."""
        if self.notes[Topic.FOLDER]:
            return self.notes[Topic.FOLDER][-1].text
        paths = (PurePosixPath(each.path) for each in self.checkpoints[-1:])
        depths = (
            (path, glob.count("/")) for path in paths for glob in self.trainer.checkpoint_names if path.match(glob)
        )
        return next((str(path.parents[depth]) for path, depth in depths if len(path.parts) > depth + 1), None)

    def cutoffs(self) -> list[float]:
        """For each launch, the step from which a later launch did its work again."""
        cutoffs, cutoff = [], float("inf")
        for launch in reversed(range(len(self.launches))):
            cutoffs.append(cutoff)
            firsts = [self.tables[split].steps[rows.start] for split in SPLITS if (rows := self.rows(split, launch))]
            if firsts:
                resumed = [note.numbers[0] + 1 for note in self.notes_of(launch, Topic.RESTORED) if note.numbers]
                cutoff = float(min(cutoff, *firsts, *resumed[:1]))
        return cutoffs[::-1]


def _position(event: Note | Epoch) -> int:
    return event.position


def _says_more(end: End, launch: Launch) -> bool:
    if launch.end is None:
        return not any(failure.fatal for failure in launch.failures) or end.outcome is not Outcome.INTERRUPTED
    if launch.end.outcome is Outcome.FINISHED:  # saving after the last epoch can still fail
        return end.outcome in (Outcome.CRASHED, Outcome.UNEXPLAINED)
    return launch.end.outcome is Outcome.UNEXPLAINED and not launch.failures

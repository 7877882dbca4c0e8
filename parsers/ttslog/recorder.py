"""Collects what a reader finds, and turns its rows into batches of columns."""

import math
from collections.abc import Sequence

import numpy as np

from ttslog.events import SPLITS, Checkpoint, Column, End, Epoch, Event, Failure, Launch, Note, Progress, Records, Split

Values = Sequence[str] | Sequence[float]


class _Rows:
    """Rows are grouped by their tuple of names, so that each group becomes numbers in one call."""

    def __init__(self) -> None:
        self.steps: list[int] = []
        self.positions: list[int] = []
        self.times: list[float] = []
        self.groups: dict[tuple[str, ...], tuple[list[int], list[str | float]]] = {}
        self.spoiled_means: list[tuple[int, str]] = []

    def to_records(self, split: Split) -> Records:
        count = len(self.steps)
        columns: dict[str, Column] = {}
        for names, (row_list, values) in self.groups.items():
            rows = np.array(row_list)
            table = np.fromiter(map(float, values), np.float64, len(values)).reshape(len(rows), len(names))
            for index, name in enumerate(names):
                if name not in columns:
                    columns[name] = Column(np.full(count, np.nan), np.zeros(count, bool), np.zeros(count, bool))
                columns[name].values[rows] = table[:, index]
                columns[name].present[rows] = True
        for row, name in self.spoiled_means:
            columns[name].spoiled_mean[row] = True
        return Records(
            split, np.array(self.steps, np.int64), np.array(self.positions, np.int64), np.array(self.times), columns
        )


class Recorder:
    """Starts a launch by itself when records come after an ending, or when the step goes back."""

    def __init__(self) -> None:
        self.progress = Progress()
        self.in_launch = False
        self.last_steps: dict[Split, int] = {}
        self._reported_progress: Progress | None = None  # until the first launch
        self._rows = {split: _Rows() for split in SPLITS}
        self._events: list[Event] = []

    def record(
        self,
        split: Split,
        position: int,
        step: int,
        names: tuple[str, ...],
        values: Values,
        time: float = math.nan,
        spoiled_means: Sequence[str] = (),
    ) -> None:
        last = self.last_steps.get(split, step)
        if step < last and split == "eval" and "train" in self.last_steps:
            step = last  # only training says that a run went back; an eval's step may be an estimate
        elif step < last or (not self.in_launch and (split == "train" or not self.last_steps)):
            self.launch(position, self.progress)
        self.last_steps[split] = step
        rows = self._rows[split]
        row = len(rows.steps)
        rows.steps.append(step)
        rows.positions.append(position)
        rows.times.append(time)
        group = rows.groups.get(names)
        if group is None:
            group = rows.groups[names] = ([], [])
        group[0].append(row)
        group[1].extend(values)
        if spoiled_means:
            rows.spoiled_means += [(row, name) for name in spoiled_means]

    def launch(self, position: int, progress: Progress = Progress()) -> None:  # noqa: B008 - immutable
        self._close_batches()
        self._events.append(Launch(position))
        self.in_launch = True
        self.last_steps = {}
        self.progress, self._reported_progress = progress, Progress()

    def mention(self, event: Epoch | Checkpoint | Note) -> None:
        if not self.in_launch and not self.last_steps and isinstance(event, Epoch):
            self.launch(event.position, self.progress)
        self._events.append(event)

    def fail(self, failure: Failure) -> None:
        self._close_batches()
        self._events.append(failure)

    def end(self, end: End) -> None:
        self._close_batches()
        self._events.append(end)
        self.in_launch = False

    def take(self) -> list[Event]:
        self._close_batches()
        events, self._events = self._events, []
        return events

    def _close_batches(self) -> None:
        for split, rows in self._rows.items():
            if rows.steps:
                self._events.append(rows.to_records(split))
                self._rows[split] = _Rows()
        if self._reported_progress not in (None, self.progress):
            self._events.append(self.progress)
            self._reported_progress = self.progress

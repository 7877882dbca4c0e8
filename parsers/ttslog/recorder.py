"""Collects what a reader finds, and turns its rows into batches of columns."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from ttslog.events import (
    MOST_METRICS,
    SPLITS,
    Checkpoint,
    Column,
    End,
    Epoch,
    Event,
    Failure,
    Launch,
    Note,
    Progress,
    Records,
    Skipped,
    Split,
)
from ttslog.roles import DERIVED_STEP_TIME, Role, role_by_name

Values = Sequence[str] | Sequence[float]


def _blank_column(count: int) -> Column:
    return Column(np.full(count, np.nan), np.zeros(count, bool), np.zeros(count, bool))


class _Rows:
    """Rows are grouped by their tuple of names, so that each group becomes numbers in one call."""

    def __init__(self) -> None:
        self.steps: list[int] = []
        self.positions: list[int] = []
        self.times: list[float] = []
        self.groups: dict[tuple[str, ...], tuple[list[int], list[str | float]]] = {}

    def to_records(self, split: Split, admit: Callable[[str, int], bool]) -> Records:
        count = len(self.steps)
        columns: dict[str, Column] = {}
        for names, (row_list, values) in self.groups.items():
            rows = np.array(row_list)
            table = np.fromiter(map(float, values), np.float64, len(values)).reshape(len(rows), len(names))
            for index, name in enumerate(names):
                if not admit(name, len(rows)):
                    continue
                if name not in columns:
                    columns[name] = _blank_column(count)
                columns[name].values[rows] = table[:, index]
                columns[name].present[rows] = True
        return Records(
            split, np.array(self.steps, np.int64), np.array(self.positions, np.int64), np.array(self.times), columns
        )


class _StepTimer:
    """Works a step time out from the timestamps of one launch, until the log prints one of its own."""

    def __init__(self) -> None:
        self._needed = True
        self._last = 0, math.nan

    def add_to(self, records: Records) -> None:
        if not self._needed:
            return
        printed = [column for name, column in records.columns.items() if role_by_name(name) is Role.STEP_TIME]
        self._needed = not printed
        end = min((int(column.present.argmax()) for column in printed), default=len(records.steps))
        rows = np.flatnonzero(np.isfinite(records.times[:end]))
        # Several records can share one tick of a coarse clock.
        rows = rows[np.diff(records.times[rows], prepend=self._last[1]) != 0]
        if not len(rows):
            return
        steps = np.diff(records.steps[rows], prepend=self._last[0])
        seconds = np.diff(records.times[rows], prepend=self._last[1])
        self._last = int(records.steps[rows[-1]]), float(records.times[rows[-1]])
        timed = (steps > 0) & (seconds > 0)
        if timed.any():
            column = records.columns.setdefault(DERIVED_STEP_TIME, _blank_column(len(records.steps)))
            column.values[rows[timed]] = seconds[timed] / steps[timed]
            column.present[rows[timed]] = True


class Recorder:
    """Starts a launch by itself when records come after an ending, or when the step goes back."""

    def __init__(self) -> None:
        self.progress = Progress()
        self.in_launch = False
        self.crashed = False  # this launch has printed a fatal error
        self._timer = _StepTimer()
        self.last_steps: dict[Split, int] = {}
        self._reported_progress: Progress | None = None  # until the first launch
        self._rows = {split: _Rows() for split in SPLITS}
        self._stretch: tuple[Records, slice] | None = None  # of train records that came as columns
        self._names: dict[Split, set[str]] = {split: set() for split in SPLITS}
        self.skipped = 0  # since the last take
        self._events: list[Event] = []

    def record(
        self, split: Split, position: int, step: int, names: tuple[str, ...], values: Values, time: float = math.nan
    ) -> None:
        if not self.in_launch or step < self.last_steps.get(split, step):
            step = self._after_a_break(split, position, step)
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

    def record_stretch(self, records: Records, first: int, stop: int) -> None:
        """Train records that are columns already. Their steps must rise."""
        self._after_a_break("train", int(records.positions[first]), int(records.steps[first]))
        self.last_steps["train"] = int(records.steps[stop - 1])
        if self._rows["train"].steps:
            self._close_batches()
        if self._stretch and self._stretch[0] is records and self._stretch[1].stop == first:
            first = self._stretch[1].start
        else:
            self._close_stretch()
        self._stretch = records, slice(first, stop)

    def _after_a_break(self, split: Split, position: int, step: int) -> int:
        """The step to record."""
        last = self.last_steps.get(split, step)
        if step < last and split == "eval" and "train" in self.last_steps:
            return last  # only training says that a run went back; an eval's step may be an estimate
        if step < last or (not self.in_launch and (split == "train" or not self.last_steps)):
            self.launch(position, self.progress)
        return step

    def launch(self, position: int, progress: Progress = Progress()) -> None:  # noqa: B008 - immutable
        self._close_batches()
        self._events.append(Launch(position))
        self.in_launch, self.crashed = True, False
        self._timer = _StepTimer()
        self.last_steps = {}
        self.progress, self._reported_progress = progress, Progress()

    def mention(self, event: Epoch | Checkpoint | Note) -> None:
        if not self.in_launch and not self.last_steps and isinstance(event, Epoch):
            self.launch(event.position, self.progress)
        self._events.append(event)

    def fail(self, failure: Failure) -> None:
        self._close_batches()
        self._events.append(failure)
        self.crashed |= failure.fatal

    def end(self, end: End) -> None:
        self._close_batches()
        self._events.append(end)
        self.in_launch = False

    def take(self) -> list[Event]:
        self._close_batches()
        events = [*self._events, Skipped(self.skipped)] if self.skipped else self._events
        self._events, self.skipped = [], 0
        return events

    def _close_batches(self) -> None:
        self._close_stretch()
        for split, rows in self._rows.items():
            if rows.steps:
                self._hand_over(rows.to_records(split, partial(self._admit, split)))
                self._rows[split] = _Rows()
        if self._reported_progress not in (None, self.progress):
            self._events.append(self.progress)
            self._reported_progress = self.progress

    def _close_stretch(self) -> None:
        if self._stretch:
            records, self._stretch = self._stretch[0].part(self._stretch[1]), None
            admit = partial(self._admit, "train")
            columns = {name: each for name, each in records.columns.items() if admit(name, int(each.present.sum()))}
            self._hand_over(replace(records, columns=columns))

    def _admit(self, split: Split, name: str, count: int) -> bool:
        names = self._names[split]
        if len(names) < MOST_METRICS:
            names.add(name)
        elif name not in names:
            self.skipped += count
        return name in names

    def _hand_over(self, records: Records) -> None:
        if records.split == "train":
            self._timer.add_to(records)
        self._events.append(records)

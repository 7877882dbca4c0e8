"""One metric of a run."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from ttslog.events import Bools, Column, Floats, Ints, Split, Topic
from ttslog.roles import Role
from ttswatch.run.log import Log
from ttswatch.run.table import Table


class Track(NamedTuple):
    """A series as it is drawn. It keeps the rows that have no value, since leaving them out takes a copy."""

    steps: Ints
    values: Floats
    present: Bools

    @classmethod
    def of(cls, steps: Ints, values: Floats) -> Track:
        return cls(steps, values, np.ones(len(steps), bool))

    def points(self) -> tuple[Ints, Floats]:
        steps, values, present = self
        return (steps, values) if present.all() else (steps[present], values[present])

    def ends(self) -> list[int]:
        """The first and the last step that have a value, if any has."""
        rows = self.present.tobytes()
        return [int(self.steps[row]) for row in (rows.find(True), rows.rfind(True)) if row >= 0]


@dataclass(frozen=True, eq=False)
class Series:
    """Row for row with its table, so `values` is NaN in rows where the metric is not `present`."""

    name: str
    role: Role
    split: Split
    log: Log
    column: Column

    @property
    def table(self) -> Table:
        return self.log.tables[self.split]

    @property
    def steps(self) -> Ints:
        return self.table.steps

    @property
    def values(self) -> Floats:
        return self.column.values

    @property
    def present(self) -> Bools:
        return self.column.present

    @cached_property
    def last(self) -> float:
        return float(self.values[self.last_rows(1)[0]])

    def last_rows(self, count: int, start: int = 0, end: int | None = None) -> Ints:
        """The last `count` rows in `start:end` that have a value, without a pass over all of them."""
        end = len(self.values) if end is None else end
        reach = count
        while True:
            begin = max(start, end - reach)
            rows = np.flatnonzero(self.present[begin:end])
            if len(rows) >= count or begin == start:
                return rows[-count:] + begin
            reach *= 8

    def samples(self, start: int, end: int) -> Bools:
        """Which of these rows have a value that is fair to compare with its neighbours.

        A running mean hides the noise that it has smoothed, so it counts once per window. A sum over part of an
        interval does not count.
        """
        fair, steps = self.present[start:end].copy(), self.steps[start:end]
        for note in self.log.notes[Topic.RUNNING_MEAN][:1] if self.split == "train" else ():
            if note.text == self.name:
                before = self.steps[start - 1] // note.numbers[0] if start else -1
                fair &= np.diff(steps // note.numbers[0], prepend=before) != 0
        for note in self.log.notes[Topic.PARTIAL_MEAN]:
            fair &= self.table.positions[start:end] != note.position - 1
        return fair

    @cached_property
    def track(self) -> Track:
        """As one run, in order of step, without the branches that a resume abandoned."""
        spans = []
        for launch, cutoff in enumerate(self.log.cutoffs()):
            rows = self.log.rows(self.split, launch)
            steps = self.steps[rows.start : rows.stop]
            spans.append(
                slice(rows.start, rows.stop if cutoff == np.inf else rows.start + steps.searchsorted(int(cutoff)))
            )
        if sum(span.stop - span.start for span in spans) == len(self.steps):
            return Track(self.steps, self.values, self.present)
        columns: tuple[Any, ...] = self.steps, self.values, self.present
        return Track(*(np.concatenate([column[span] for span in spans]) for column in columns))

    def history(self) -> tuple[Ints, Floats]:
        return self.track.points()

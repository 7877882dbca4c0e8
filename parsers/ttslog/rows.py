"""Records as rows of named cells, whatever they were written as."""

import math
import re
from collections.abc import Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from ttslog.events import Split, Topic
from ttslog.lines import LineReader, time_in
from ttslog.roles import words_of
from ttslog.tags import EVAL_WORDS, is_per_eval_batch, sort_tag
from ttslog.values import LARGEST_COUNT

STEP_NAMES = ("global step", "trainer global step", "step", "steps", "current steps", "iteration", "iter", "update")
_TIME_NAMES = ("timestamp", "wall time", "datetime", "date", "time")
_SPLIT_NAMES = ("split", "mode", "phase", "stage")
_TAG_NAMES = ("metric", "tag", "name", "key")
_TOTAL_NAMES = ("total steps", "max steps")
_NOT_METRICS = {*STEP_NAMES, *_TIME_NAMES[:-1], *_SPLIT_NAMES, *_TOTAL_NAMES, "epoch", "rank", "launch", ""}
_EARLIEST_TIME = 1e9  # a smaller number is a duration
_LONGEST_LINE = 1 << 16


class _Layout(NamedTuple):
    """Which cell holds what."""

    step: int | None
    epoch: int | None
    total: int | None
    time: int | None
    split: int | None
    tag: int | None  # with `value`, in a table that has a row per metric
    value: int | None
    metrics: list[tuple[int, Split | None, str]]  # the cell, the split if its name says, and the name


@lru_cache(1024)
def _layout(keys: tuple[str, ...]) -> _Layout:
    spoken = [" ".join(words_of(key)) or key.strip() for key in keys]

    def find(*names: str) -> int | None:
        return next((spoken.index(name) for name in names if name in spoken), None)

    metrics: dict[tuple[bool, str], tuple[int, Split | None, str]] = {}
    for index, key in enumerate(keys):
        split, name = sort_tag(key.strip())
        if not ({spoken[index], name.lower()} & _NOT_METRICS or key.startswith("_") or is_per_eval_batch(key)):
            name = key if (split == "eval", name) in metrics else name
            metrics[split == "eval", name] = index, split, name
    step, epoch, time = find(*STEP_NAMES), find("epoch"), find(*_TIME_NAMES)
    cells = [metric for metric in metrics.values() if metric[0] != time]
    return _Layout(step, epoch, find(*_TOTAL_NAMES), time, find(*_SPLIT_NAMES), find(*_TAG_NAMES), find("value"), cells)


def number(cell: Any) -> float | None:
    try:
        return None if cell is True or cell is False or cell == "" else float(cell)
    except (ValueError, TypeError, OverflowError):
        return None


def whole_number(cell: Any) -> int | None:
    value = number(cell)
    return int(value) if value is not None and 0 <= value < LARGEST_COUNT else None


@lru_cache(256)
def split_named_in(text: str) -> Split:
    return "eval" if re.search(rf"(?i)(?<![a-z_/])(?:{EVAL_WORDS}|evaluate|test)(?![a-z_/])", text) else "train"


class RowReader(LineReader):
    """Rows of one step become one record. Without a step the epoch serves, and without that the rows are counted."""

    def __init__(self) -> None:
        super().__init__()
        self._steps_before = 0  # this epoch, in a log whose step starts again with each
        self.printed_step = 0
        self._numeric: set[str] = set()
        self._printed_total: int | None = None

    def take_row(
        self, keys: tuple[str, ...], cells: Sequence[Any], time: float = math.nan, split: Split = "train"
    ) -> None:
        layout = _layout(keys)
        if layout.split is not None:
            split = split_named_in(str(cells[layout.split]))
        metrics = layout.metrics
        if layout.tag is not None and layout.value is not None:
            metrics = [(layout.value, *sort_tag(str(cells[layout.tag])))]
        train: dict[str, float] = {}
        evaluation: dict[str, float] = {}
        for index, said, name in metrics:
            if (value := number(cells[index])) is not None:
                (evaluation if (said or split) == "eval" else train)[name] = value
                self._numeric.add(name)
            elif name in self._numeric and isinstance(cells[index], str) and cells[index].strip():
                self.skip()
        step = self._step_of(layout, cells, bool(train)) if train or evaluation else None
        if step is None:
            return
        if layout.time is not None:
            time = _time(cells[layout.time], time)
        found: tuple[tuple[Split, dict[str, float]], ...] = ("train", train), ("eval", evaluation)
        for side, values in found:
            if values:
                self.gather(side, step, values, time)
        if train and self._printed_total and layout.epoch is None:
            self.count_to(self._printed_total)

    def _step_of(self, layout: _Layout, cells: Sequence[Any], training: bool) -> int | None:
        epoch = None if layout.epoch is None else whole_number(cells[layout.epoch])
        if layout.step is None and epoch is None:
            if not self.step and training:
                self.note(Topic.STEPS_COUNTED)
            return self.step + training
        step = epoch if layout.step is None else whole_number(cells[layout.step])
        if step is None or not training:
            return None if step is None else self._steps_before + step
        current = self.out.progress.epoch
        if step < self.printed_step:
            going_on = epoch is not None and current is not None and epoch > current
            self._steps_before += self._printed_total or self.printed_step + (step == 0)
            self._steps_before *= going_on
        self.printed_step = step
        self._printed_total = None if layout.total is None else whole_number(cells[layout.total])
        if epoch is not None and epoch != current:
            self.begin_epoch(epoch)
        return self._steps_before + step


def _time(cell: Any, otherwise: float) -> float:
    value = number(cell)
    if value is None:
        return time_in(cell) if isinstance(cell, str) else otherwise
    if not _EARLIEST_TIME < value < LARGEST_COUNT:
        return otherwise
    return value / 1000 if value > 100 * _EARLIEST_TIME else value


class EveryLineReader(RowReader):
    """For formats with no marker: each line is offered to `parse`, and the others are searched for errors."""

    def parse(self, line: str) -> tuple[Any, ...] | None:
        """The arguments of `take_row`, if the line is a row. One with no line break may be half written."""
        raise NotImplementedError

    def looks_like_a_row(self, line: str) -> bool:
        """Asked of a line that `parse` could make nothing of."""
        return False

    def scan(self, text: str, position: int) -> None:
        unread = start = 0
        for line in text.splitlines(keepends=True):
            if len(line) <= _LONGEST_LINE and (row := self.parse(line)):
                if unread < start:
                    super().scan(text[unread:start], position + unread)
                self.close_block()
                self.position, unread = position + start, start + len(line)
                self.take_row(*row)
            elif line.endswith("\n") and self.looks_like_a_row(line):
                self.skip()
            start += len(line)
        super().scan(text[unread:], position + unread)

"""The base of readers whose trainer prints a line at a time, often behind a logging prefix."""

import math
import re
from collections.abc import Mapping
from typing import Any

from ttslog.events import SPLITS, Checkpoint, Epoch, Note, Outcome, Phase, Split, Topic
from ttslog.reader import TextReader
from ttslog.recorder import Values
from ttslog.scanner import marker
from ttslog.values import seconds

_STAMP = re.compile(r"(\d{4}-\d\d-\d\d[ T]\d\d:\d\d:\d\d)(?:[,.](\d{1,6}))?", re.ASCII)


def time_in(text: str) -> float:
    """Of the last timestamp in `text`, since a log collector puts its own first; NaN if there is none."""
    found = _STAMP.findall(text)
    return seconds(found[-1][0]) + float(f"0.{found[-1][1] or 0}") if found else math.nan


class LineReader(TextReader):
    """Few of these logs say when they were launched, so a step or an epoch that goes back says it for them."""

    def __init__(self) -> None:
        super().__init__()
        self._banners: frozenset[str] = frozenset()
        self._last_values: Values = ()
        self._held_step = 0
        self._held: dict[Split, tuple[int, float, dict[str, Any]]] = {}

    @property
    def step(self) -> int:
        """Of the newest train record in this launch."""
        return self._held_step if "train" in self._held else self.out.last_steps.get("train", 0)

    def stamp(self) -> float:
        """The time in the logging prefix of the line being read."""
        return time_in(self.line_before())

    def start_up(self, banner: str = "") -> None:
        """A line of the start-up. One with a `banner` comes once in each, so a repeat shows a start that failed."""
        self.release()
        if self.out.in_launch and self.out.progress.phase is Phase.SETUP and not self.out.crashed:
            if not banner or banner not in self._banners:
                self._banners |= {banner}
                return
            self.end(Outcome.UNEXPLAINED)
        self.out.launch(self.position)
        self._banners = frozenset({banner})

    def advance(self, **progress: Any) -> None:
        self.out.progress = self.out.progress._replace(**progress)

    def begin_epoch(self, number: int, time: float = math.nan, **progress: Any) -> None:
        current = self.out.progress.epoch
        if self.out.crashed or not self.out.in_launch or (current is not None and number < current):
            self.release()
            self.out.launch(self.position, self.out.progress._replace(epoch=None))
        if number != self.out.progress.epoch:
            self.out.mention(Epoch(self.position, number, time))
        self.advance(phase=Phase.TRAINING, epoch=number, **progress)

    def train(self, step: int, names: tuple[str, ...], values: Values, time: float = math.nan) -> None:
        """One whole record. The same again is a second log handler; the same step with other values, a relaunch."""
        if step == self.out.last_steps.get("train") and not self.out.crashed:
            if values == self._last_values:
                return
            self.out.launch(self.position, self.out.progress)
        self._last_values = values
        self._record("train", self.position, step, names, values, time)

    def evaluate(self, step: int, names: tuple[str, ...], values: Values, time: float = math.nan) -> None:
        if names:
            self._record("eval", self.position, step, names, values, time)

    def gather(self, split: Split, step: int, values: Mapping[str, Any], time: float = math.nan) -> None:
        """Part of a record, or a newer drawing of it. It is held until another step comes."""
        if step != self._held_step:
            self.release()
            self._held_step = step
        if split in self._held:
            self._held[split][2].update(values)
        else:
            self._held[split] = self.position, time, dict(values)

    def release(self) -> None:
        for split in SPLITS if self._held else ():
            if split in self._held:
                position, time, values = self._held.pop(split)
                self._record(split, position, self._held_step, tuple(values), list(values.values()), time)

    def _record(
        self, split: Split, position: int, step: int, names: tuple[str, ...], values: Values, time: float
    ) -> None:
        out = self.out
        if out.crashed and split == "train":
            out.launch(position, out.progress)
        out.record(split, position, step, names, values, time)
        if out.progress.phase is not Phase.TRAINING:
            self.advance(phase=Phase.TRAINING)

    def count_to(self, last_step: int) -> None:
        """After a train record of a run that ends at `last_step`."""
        if last_step != self.out.progress.last_step:
            self.advance(last_step=last_step)
        if self.step == last_step and self.out.in_launch:
            self.end(Outcome.FINISHED)

    def note(self, topic: Topic, text: str = "", numbers: tuple[float, ...] = ()) -> None:
        # One past the line's start, which may also be where its launch begins.
        self.out.mention(Note(self.position + 1, topic, text, numbers))

    def restored(self, path: str, step: int | None = None) -> None:
        self.start_up()
        self.note(Topic.RESTORED, path, () if step is None else (step,))

    def saved(self, step: int, path: str, best: bool = False) -> None:
        self.out.mention(Checkpoint(self.position, step, path, best))

    def before_ending(self) -> None:
        self.release()

    def finish(self) -> None:
        super().finish()
        self.release()

    @marker(r"\^C", r"(?=\n|\Z|\^C|Traceback)")
    def _interrupted(self) -> None:
        self.end(Outcome.INTERRUPTED)


class EpochCounter:
    """A running step, for trainers that count only within an epoch."""

    def __init__(self, first_epoch: int) -> None:
        self._first_epoch = self.epoch = first_epoch
        self.first_step = 0

    def move_to(self, epoch: int, length: int) -> None:
        """Every epoch in between is taken to have `length` steps."""
        start = self.first_step + (epoch - self.epoch) * length
        self.epoch, self.first_step = epoch, max(0, start) if epoch > self._first_epoch else 0

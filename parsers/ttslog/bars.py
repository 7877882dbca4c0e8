"""tqdm bars, which redraw in place, so that one step may be drawn many times or never."""

import re
from functools import lru_cache
from typing import Any

from ttslog.lines import EpochCounter, LineReader
from ttslog.pairs import WORD, Pairs
from ttslog.roles import DERIVED_STEP_TIME
from ttslog.scanner import marker
from ttslog.tags import EVAL_WORDS, sort_tag
from ttslog.values import COUNT

# After the percent sign: count, total, rate, whether that is seconds per unit, and the postfix with its bracket.
BAR = (
    rf"(?:\|[^|\n]{{0,400}}\|)? +({COUNT})/({COUNT}) \[[\d:]{{1,12}}<[\d:?]{{1,12}}, +"
    r"(?:(\d{1,9}\.\d{1,9})|\?) ?(s/)?[\w/]{1,20}([^\]\n]{0,2000}\])"
)
_POSTFIX = Pairs(WORD, "=")
_STEP_NAMES = ("global_step", "update", "step")
_NOT_METRICS = {"v_num", "epoch", *_STEP_NAMES}


def seconds_per_step(rate: str | None, inverted: str | None) -> float | None:
    number = float(rate or 0)
    return (number if inverted else 1 / number) if number else None


@lru_cache(256)
def _describe(description: str) -> tuple[bool, int | None, int | None]:
    """Whether it is a validation's bar, its epoch, and the last epoch."""
    epoch = re.search(rf"(?i)epoch:? ?\[?({COUNT})(?:/({COUNT}))?", description)
    evaluating = re.search(rf"(?i)\b(?:{EVAL_WORDS}|validating|evaluating|testing|sanity)\b", description)
    return bool(evaluating), epoch and int(epoch[1]), int(epoch[2]) if epoch and epoch[2] else None


@lru_cache(256)
def _sort(names: tuple[str, ...]) -> tuple[list[tuple[int, str]], list[tuple[int, str]], int | None]:
    """Where a postfix has its train metrics, its eval metrics and its step."""
    train, evaluation = [], []
    for index, tag in enumerate(names):
        split, name = sort_tag(tag)
        if split == "eval":
            evaluation.append((index, name))
        elif tag not in _NOT_METRICS and not (tag.endswith("_epoch") and f"{tag[:-6]}_step" in names):
            train.append((index, name))
    return train, evaluation, next((names.index(name) for name in _STEP_NAMES if name in names), None)


class BarReader(LineReader):
    """One record per step, from its last drawing. Unless the bar has a step, steps are batches since epoch 0."""

    first_epoch = 0

    def __init__(self) -> None:
        super().__init__()
        self.train_batches: int | None = None  # in an epoch, where the log says so
        self._epochs = EpochCounter(self.first_epoch)
        self._count = self._total = 0
        self._validating = False
        self._validated = 0  # batches of this epoch's bar that were validation, as before Lightning 2
        self._shown: dict[str, Any] = {}
        self._evaluation: dict[str, str] = {}

    @property
    def bar_is_full(self) -> bool:
        return self._count == self._total

    def is_training(self, epoch: int | None, postfix: str) -> bool:
        return epoch is not None

    @marker("%", BAR)
    def _bar(self, count_text: str, total: str, rate: str | None, inverted: str | None, postfix: str) -> None:
        evaluating, epoch, last_epoch = _describe(self.line_before().rstrip("0123456789 ")[-80:])
        self._validating |= evaluating
        if evaluating or not self.is_training(epoch, postfix):
            return
        count = int(count_text)
        names, texts = _POSTFIX.read(postfix)
        train, evaluation, step_index = _sort(names)
        values: dict[str, Any] = {name: texts[index] for index, name in train}
        if epoch is None:
            epoch = self._epochs.epoch + (count < self._count)
        redrawn = (epoch, count) == (self.out.progress.epoch, self._count)
        if redrawn and (self.out.crashed or not self.out.in_launch):
            return  # a bar is drawn once more as it closes
        if epoch != self.out.progress.epoch or count < self._count:
            self._next_epoch(epoch, int(total), last_epoch)
        elif self._validating and count > self._count:
            self._validating = values == self._shown
            self._validated += (count - self._count) * self._validating
        self._count, self._total, self._shown = count, int(total), values
        step = self._epochs.first_step + min(count - self._validated, self.train_batches or count)
        if step_index is not None and (own := float(texts[step_index])).is_integer() and 0 <= own < 1e15:
            step = self._follow(step, int(own), texts[step_index].isdigit())
        if count or values:
            pace = None if self._validating else seconds_per_step(rate, inverted)
            self.gather("train", step, values | {DERIVED_STEP_TIME: pace} if pace else values)
        # Validation's results stay on the bar until the next ones.
        if evaluation and (results := {name: texts[index] for index, name in evaluation}) != self._evaluation:
            self._evaluation = results
            self.gather("eval", step, results)

    def _follow(self, counted: int, own: int, exact: bool) -> int:
        """Lightning rounds a step on the bar to three digits, as it does any metric."""
        if not exact:
            return counted
        if own - self._count > (self.out.progress.epoch_first_step or 0) or not self.out.last_steps:
            self.advance(epoch_first_step=own - self._count)
        return own

    def _next_epoch(self, epoch: int, total: int, last_epoch: int | None) -> None:
        current = self.out.progress.epoch
        going_on = current is not None and epoch > current
        length = self.train_batches or (self._total - self._validated if going_on else total)
        self._epochs.move_to(epoch, length)
        if epoch == current:
            self.start_up()
        if last_epoch is not None:
            self.advance(epoch_total=last_epoch, last_epoch=last_epoch)
        self.begin_epoch(epoch, epoch_first_step=self._epochs.first_step, epoch_steps=length)
        self._validating, self._validated = False, 0

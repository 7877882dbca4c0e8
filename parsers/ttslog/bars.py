"""tqdm bars, which redraw in place, so that one step may be drawn many times or never."""

import re
from functools import lru_cache
from typing import Any

from ttslog.lines import EpochCounter, LineReader
from ttslog.pairs import WORD, Fields, Pairs
from ttslog.roles import DERIVED_STEP_TIME
from ttslog.rows import whole_number
from ttslog.scanner import marker
from ttslog.tags import EVAL_WORDS, is_per_eval_batch, sort_tag
from ttslog.values import COUNT

# After the percent sign: count, total, rate, whether that is seconds per unit, and the postfix with its bracket.
BAR = (
    rf"(?:\|[^|\n]{{0,400}}\|)? +({COUNT})/({COUNT}) \[[\d:]{{1,12}}<[\d:?]{{1,12}}, +"
    r"(?:(\d{1,9}\.\d{1,9})|\?) ?(s/)?[\w/]{1,20}([^\]\n]{0,2000}\])"
)
_POSTFIX = Pairs(WORD, "=")
_NEARLY_FULL = 0.8  # a nameless bar that starts again from here is the next epoch's; from lower down, a relaunch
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
            evaluation += [] if is_per_eval_batch(tag) else [(index, name)]
        elif tag not in _NOT_METRICS and not (tag.endswith("_epoch") and f"{tag[:-6]}_step" in names):
            train.append((index, name))
    return train, evaluation, next((names.index(name) for name in _STEP_NAMES if name in names), None)


class BarReader(LineReader):
    """One record per step, from its last drawing. Unless the bar has a step, steps are batches since epoch 0."""

    first_epoch = 0
    shows_exact_step = True  # if it shows one at all

    def __init__(self) -> None:
        super().__init__()
        self.train_batches: int | None = None  # in an epoch, where the log says so
        self._epochs = EpochCounter(self.first_epoch)
        self._count = self._total = 0
        self._validating = False
        self._validated = 0  # batches of this epoch's bar that were validation, as before Lightning 2
        self._drawing: tuple[str | None, ...] = ()
        self._shown: dict[str, Any] = {}
        self._evaluation: dict[str, str] = {}

    @property
    def bar_is_full(self) -> bool:
        return self._count == self._total

    def is_training(self, epoch: int | None, names: tuple[str, ...]) -> bool:
        return epoch is not None

    @marker("%", BAR)
    def _tqdm_bar(self, count: str, total: str, rate: str | None, inverted: str | None, postfix: str) -> None:
        description = self.line_before().rstrip("0123456789 ")
        if (drawing := (description, count, total, rate, postfix)) == self._drawing and self._held:
            return
        self._drawing = drawing
        self.drawn(description, int(count), int(total), seconds_per_step(rate, inverted), _POSTFIX.read(postfix))

    def drawn(self, description: str, count: int, total: int, pace: float | None, postfix: Fields) -> None:
        evaluating, epoch, last_epoch = _describe(description[-80:])
        names, texts = postfix
        self._validating |= evaluating
        if evaluating or not self.is_training(epoch, names):
            return
        if epoch is None:
            epoch = self._epochs.epoch + (count < self._count >= _NEARLY_FULL * self._total)
        same_epoch = epoch == self.out.progress.epoch
        if same_epoch and count == 0 < self._count:
            return  # a bar is emptied before it is given the next epoch's name
        closing = (same_epoch and count == self._count) or (count == total and not self.out.in_launch)
        if closing and self.out.last_steps and (self.out.crashed or not self.out.in_launch):
            return  # and is drawn once more after the end
        train, evaluation, step_index = _sort(names)
        values: dict[str, Any] = {name: texts[index] for index, name in train}
        if not same_epoch or count < self._count:
            self._next_epoch(epoch, total, last_epoch)
        elif self._validating and count > self._count:
            self._validating = values == self._shown
            self._validated += (count - self._count) * self._validating
        self._count, self._total, self._shown = count, total, values
        step = self._epochs.first_step + min(count - self._validated, self.train_batches or count)
        if self.shows_exact_step and step_index is not None and (own := whole_number(texts[step_index])) is not None:
            step, self._epochs.first_step = own, own - count
            if own - count != self.out.progress.epoch_first_step:
                self.advance(epoch_first_step=own - count)
        if count or values:
            self.gather("train", step, values | {DERIVED_STEP_TIME: pace} if pace and not self._validating else values)
        # Validation's results stay on the bar until the next ones.
        if evaluation and (results := {name: texts[index] for index, name in evaluation}) != self._evaluation:
            self._evaluation = results
            self.gather("eval", step, results)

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

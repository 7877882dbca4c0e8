"""Hugging Face's Trainer: its console, the table that it draws in a notebook, and trainer_state.json."""

import json
import math
from collections.abc import Mapping
from dataclasses import replace
from functools import lru_cache
from typing import Any

from ttslog.bars import BAR, seconds_per_step
from ttslog.events import Event, Outcome, Topic, UnreadableError
from ttslog.lines import LineReader
from ttslog.patterns import LazyPattern
from ttslog.reader import unreadable
from ttslog.rows import number, whole_number
from ttslog.scanner import marker
from ttslog.trainer import Trainer, Wording
from ttslog.values import ANY_NUMBER, COUNT, clock_seconds

_LINE_START = r"\{'(?=loss'|eval_|train_runtime')"
_ENTRIES = LazyPattern(rf"'(\w[\w/.-]{{0,80}})': '?({ANY_NUMBER})'?[,}}]")
_TABLE_NAMES = {"Training Loss": "loss", "Validation Loss": "eval_loss"}
_MOST_WAITING = 1000
# What the Trainer logs once, when it is done.
SUMMARY_NAMES = ("train_runtime", "train_loss", "train_samples_per_second", "train_steps_per_second", "total_flos")


@lru_cache(256)
def _sort(keys: tuple[str, ...]) -> tuple[list[str], list[tuple[str, str]]]:
    """The train metrics, and the eval ones with their names."""
    evaluation = [(key, key.removeprefix("eval_")) for key in keys if key.startswith(("eval_", "test_"))]
    return [key for key in keys if key not in ("step", "epoch", *dict(evaluation))], evaluation


class HuggingFaceReader(LineReader):
    """A console line has no step. It is that of the bar, which is wiped to make room for the line.

    Through a pipe the lines come late and in bursts, but the wipes still come on time, so those are queued.
    """

    def __init__(self) -> None:
        super().__init__()
        self._bar = self._any_bar = 0, 0  # count and total: of training, and of whichever was drawn last
        self._drawing: tuple[str | None, ...] = ()
        self._pace: float | None = None
        self._wiped_at: list[int] = []
        self._logged_step = 0
        self._interval = 1
        self._epoch: float | None = None
        self._columns: list[str] = []
        self._steps_per_row = 1.0
        self._table_is_whole = False

    def take(self, step: int, entry: Mapping[str, Any]) -> None:
        if "train_runtime" in entry:
            self.end(Outcome.FINISHED)
            return
        training, evaluation = _sort(tuple(entry))
        if train := {name: value for name in training if (value := number(entry[name])) is not None}:
            self.train(step, tuple(train), list(train.values()))
        if evaluation:
            results = {name: value for key, name in evaluation if (value := number(entry[key])) is not None}
            self.evaluate(step, tuple(results), list(results.values()))
        if (epoch := whole_number(entry.get("epoch"))) is not None and epoch != self.out.progress.epoch:
            self.advance(epoch=epoch)

    @marker("%", BAR)
    def _drawn(self, count: str, total: str, rate: str | None, inverted: str | None, _: str) -> None:
        if (drawing := (count, total, rate)) == self._drawing or self.line_before().strip("0123456789 "):
            return  # training's bar has no description
        self._drawing = drawing
        bar = self._any_bar = int(count), int(total)
        done, length = self._bar
        if bar[1] == length or not done or (done == length and not (self._wiped_at or self._logged_step)):
            self._bar, self._pace = bar, seconds_per_step(rate, inverted)

    @marker(" " * 20, r"(?<![^\n] {20}) *(?=\n)")
    def _wiped(self) -> None:
        step = self._bar[0]
        if step > self._logged_step and [step] > self._wiped_at[-1:] and len(self._wiped_at) < _MOST_WAITING:
            self._wiped_at.append(step)

    @marker(_LINE_START, r"([^\n}]{1,8000}\})")
    def _logged(self, text: str) -> None:
        entry = dict(_ENTRIES.compiled.findall(f"'{text}"))
        epoch = number(entry.get("epoch"))
        if "loss" in entry and epoch is not None and self._epoch is not None and epoch < self._epoch:
            self.start_up()
            self._forget_steps(self._any_bar)
        if "loss" in entry or epoch != self._epoch:
            self._next_step("loss" in entry)
        self._epoch = epoch
        self.take(self._logged_step, entry)
        progress = self.out.progress
        if "train_runtime" in entry:
            self._forget_steps()
        elif self._bar[1] and (self._bar[1], self._pace) != (progress.last_step, progress.step_seconds):
            self.advance(last_step=self._bar[1], step_seconds=self._pace)

    def _next_step(self, training: bool) -> None:
        last = self._logged_step
        step = self._wiped_at.pop(0) if self._wiped_at else self._bar[0]
        if training and step <= last:
            step = last + self._interval
            if not self._bar[1] and not last:
                self.start_up()
                self.note(Topic.STEPS_COUNTED)
        elif training and last:
            self._interval = step - last
        self._logged_step = max(last, step)

    def _forget_steps(self, bar: tuple[int, int] = (0, 0)) -> None:
        self._bar, self._wiped_at, self._logged_step, self._epoch = bar, [], 0, None
        self._drawing = ()

    @marker(r"\[", rf" *({COUNT})/({COUNT}) (\d[\d:]{{3,10}})( < [^\]\n]{{1,60}}?)?, Epoch +[\d.]+/({COUNT})\]")
    def _notebook_bar(self, count: str, total: str, elapsed: str, left: str | None, epochs: str) -> None:
        self._end_table()
        self.start_up("table")
        pace = clock_seconds(elapsed.strip(":").replace("::", ":")) / int(count) if int(count) else None
        self.advance(last_step=int(total), epoch_total=int(epochs), step_seconds=pace)
        self._table_is_whole = count == total and not left

    @marker("\tTraining Loss", r"([^\n]{0,2000})(?=\n)")
    def _table_heading(self, rest: str) -> None:
        titles = f"Training Loss{rest}".strip().split("\t")
        self._columns = [_TABLE_NAMES.get(title, f"eval_{title.lower().replace(' ', '_')}") for title in titles]
        progress, self._steps_per_row = self.out.progress, 1
        if self.line_before().strip() == "Epoch" and progress.last_step and progress.epoch_total:
            self._steps_per_row = progress.last_step / progress.epoch_total

    @marker("\t", r"(?<=\d\t)([-+.\w\t ]{1,2000})(?:(\n)|\Z)")
    def _table_row(self, text: str, whole: str | None) -> None:
        cells, row = text.split("\t"), whole_number(self.line_before())
        if not whole and len(cells[-1].partition(".")[2]) < 6:
            cells.pop()
        if row is not None:
            self.take(math.ceil(row * self._steps_per_row), dict(zip(self._columns, cells, strict=False)))

    def _end_table(self) -> None:
        if self._table_is_whole:
            self._table_is_whole = False
            self.end(Outcome.FINISHED)

    def before_ending(self) -> None:
        self._end_table()

    def finish(self) -> None:
        super().finish()
        self._end_table()

    _garbled = unreadable(_LINE_START, "")


def read_state(source: str) -> tuple[list[Event], str]:
    """The events of a trainer_state.json, and a line of text for each entry of its history."""
    reader, lines = HuggingFaceReader(), []
    try:
        state = json.loads(source)
        reader.start_up()
        for entry in state["log_history"]:
            if (step := whole_number(entry.get("step"))) is not None:
                reader.take(step, entry)
            lines.append(f"{entry}\n")
            reader.position += len(lines[-1])
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
        raise UnreadableError(f"not a whole trainer_state.json ({error})") from None
    last_step = whole_number(state.get("max_steps"))
    reader.advance(last_step=last_step or None, epoch_total=whole_number(state.get("num_train_epochs")))
    best = str(state.get("best_model_checkpoint"))
    if (step := whole_number(best.rpartition("-")[2])) is not None:
        reader.saved(step, best, best=True)
    if last_step and (whole_number(state.get("global_step")) or 0) >= last_step:
        reader.end(Outcome.FINISHED)
    return reader.out.take(), "".join(lines)


TRAINER = Trainer(
    name="huggingface",
    title="Hugging Face Trainer",
    reader=HuggingFaceReader,
    signature=(
        r"\{'(?:eval_)?loss': [^\n}]{1,2000}'epoch': ",
        r"\tTraining Loss *[\t\n]",
        r", Epoch +[\d.]+/\d+\](?<=\d\]) *\n",
    ),
    reads_preamble=True,
    log_names=("trainer_state.json",),
    checkpoint_names=("checkpoint-[0-9]*",),
    judge_tags=True,
    wording=Wording(restore_flag="resume_from_checkpoint={path}", full_precision="set fp16=False, or use bf16=True"),
)
STATE = replace(TRAINER, write_delay=4 * 3600)  # it is written only with a checkpoint

"""NVIDIA's Tacotron2 and its Colab forks, which print one validation line per epoch and no training loss."""

import math
import re

from ttslog.events import Checkpoint, Epoch, Note, Outcome, Phase, Topic
from ttslog.reader import TextReader, unreadable
from ttslog.scanner import marker
from ttslog.trainer import Model, Trainer, Wording
from ttslog.values import COUNT, NUMBER

_WHOLE_LOSS = r"-?(?:\d+\.\d{6}|nan|inf)"
_BAR_TOTAL = re.compile(rf"\b0/({COUNT}) \[[^\n]*\s*\Z")


class Tacotron2Reader(TextReader):
    def __init__(self) -> None:
        super().__init__()
        self._next_step = 0

    @marker("FP16 Run: ")
    def _banner(self) -> None:
        self.out.launch(self.position)
        self._next_step = 0

    @marker("Warm starting model from checkpoint ", r"'(.{1,500})'")
    def _warm_start(self, path: str) -> None:
        self.out.mention(Note(self.position, Topic.RESTORED, path))

    @marker("Loaded checkpoint ", rf"'(.{{1,500}}?)' from iteration ({COUNT})\s")
    def _resume(self, path: str, step: str) -> None:
        self._next_step = int(step) + 1
        self.out.mention(Note(self.position, Topic.RESTORED, path, (int(step),)))

    @marker("Epoch: ", rf"({COUNT}) *(?=\n|Train loss)")
    def _epoch(self, number: str) -> None:
        self._start_epoch(int(number), self._next_step)

    @marker("Starting Epoch: ", rf"({COUNT}) Iteration: ({COUNT})(?=\s)")
    def _colab_epoch(self, number: str, step: str) -> None:
        if self.out.progress.epoch is None:
            self.out.mention(Note(self.position + 1, Topic.RATE_ROUNDED, numbers=(1e-6,)))
            # The only trace of the number of epochs is the bar that counts them, drawn just before the first.
            if bar := _BAR_TOTAL.search(self.text_before()):
                total = int(number) + int(bar[1])
                self.out.progress = self.out.progress._replace(epoch_total=total, last_epoch=total - 1)
        self._start_epoch(int(number), int(step))

    def _start_epoch(self, number: int, step: int) -> None:
        self.out.mention(Epoch(self.position, number, math.nan))
        before = self.out.progress.epoch_first_step
        self.out.progress = self.out.progress._replace(
            phase=Phase.TRAINING,
            epoch=number,
            epoch_first_step=step,
            epoch_steps=None if before is None else step - before,
        )

    @marker("Train loss ", rf"({COUNT}) +({NUMBER}) Grad Norm +({NUMBER}) +({NUMBER})s/it")
    def _step(self, step: str, *values: str) -> None:
        self._next_step = int(step) + 1
        self.out.record("train", self.position, int(step), ("loss", "grad_norm", "step_time"), values)

    @marker("Validation loss ", rf"({COUNT}): +({_WHOLE_LOSS})(?: +Time: ({NUMBER})m LR: ({_WHOLE_LOSS}))?")
    def _validation(self, step: str, loss: str, minutes: str | None, rate: str | None) -> None:
        values = {"loss": float(loss)}
        progress = self.out.progress
        if minutes and rate:
            values["lr"] = float(rate)
            if progress.epoch_first_step is not None and (steps := int(step) - progress.epoch_first_step) > 0:
                values["derived_step_time"] = float(minutes) * 60 / steps
        self.out.record("eval", self.position, int(step), tuple(values), list(values.values()))
        if progress.last_epoch is not None and progress.epoch == progress.last_epoch:
            self.end(Outcome.FINISHED)

    @marker("Saving model and optimizer state at iteration ", rf"({COUNT}) to (.{{1,1000}}?) *(?=\n|Model Saved)")
    def _checkpoint(self, step: str, path: str) -> None:
        self.out.mention(Checkpoint(self.position, int(step), path))

    @marker("reducing loss scale to ", rf"({NUMBER})(?=\s)")
    def _overflow(self, scale: str) -> None:
        self.out.mention(Note(self.position, Topic.LOSS_SCALE, numbers=(float(scale),)))

    _garbled = unreadable("Train loss ")
    _garbled_validation = unreadable("Validation loss ")


TRAINER = Trainer(
    name="tacotron2",
    title="Tacotron2",
    reader=Tacotron2Reader,
    signature=(
        r"FP16 Run: (?:True|False)",
        r"Train loss \d+ +\S+ Grad Norm",
        r"Starting Epoch: \d+ Iteration: \d",
        r"Epoch: \d+ Validation loss \d+:",
    ),
    checkpoint_names=("checkpoint_[0-9]*",),
    identify=lambda names, _: Model("Tacotron2", "loss" if "loss" in names else None),
    wording=Wording(
        restore_flag="--checkpoint_path {path}",
        after_restore="The step count goes on from there, at the learning rate in hparams.",
        full_precision="set fp16_run=False",
    ),
)

"""kan-bayashi's ParallelWaveGAN, and KAN-TTS, which copies its log: one line per metric."""

import re
from typing import Any

from ttslog.events import Outcome, Topic
from ttslog.lines import LineReader
from ttslog.patterns import LazyPattern
from ttslog.reader import unreadable
from ttslog.scanner import marker
from ttslog.trainer import Trainer, Wording
from ttslog.values import COUNT, NUMBER

_STEP_IN_NAME = r"checkpoint[_-](?P<step>\d{1,15})(?:steps)?\."
_NAME, _VALUE = r"[^\s=]{1,100}", r"-?(?:\d+\.\d{4}|nan|inf)"
_METRIC = f"{_NAME} = {_VALUE}"
_NEXT_METRIC = rf"\.\n[^\n(]{{0,99}}(?:\((?!Steps)[^\n(]{{0,99}})?\(Steps: (?P=step)\) (?P=split)/{_METRIC}"
_METRICS = LazyPattern(rf"/({_NAME}) = ({_VALUE})")


class ParallelWaveGanReader(LineReader):
    def __init__(self) -> None:
        super().__init__()
        self._heading: tuple[str, Any] | None = None  # the step and split being read
        self._resumed_at: int | None = None
        self._interval = 0

    @marker("train_max_steps = ", rf"({COUNT})(?=\s)")
    def _last_step(self, step: str) -> None:
        self.start_up("config")
        self.advance(last_step=int(step))

    @marker("log_interval(?:_steps)? = ", rf"({COUNT})(?=\s)")
    def _log_interval(self, steps: str) -> None:
        self._interval = int(steps)

    @marker("Successfully ", r"(?:resumed|load parameters) from ([^\n]{1,1000})\.(?= *\n)")
    def _resumed(self, path: str) -> None:
        found = re.search(_STEP_IN_NAME, path)
        self._resumed_at = int(found["step"]) if found else None
        self.restored(path, self._resumed_at)

    @marker(r"\(Steps: ", rf"(?P<step>{COUNT})\) (?P<split>train|eval)(/{_METRIC}(?:{_NEXT_METRIC}){{0,200}})")
    def _metrics(self, step: str, split: Any, lines: str) -> None:
        """Any number of a step's lines at once: they are gathered alike wherever a chunk ends."""
        self.gather(split, int(step), dict(_METRICS.compiled.findall(lines)), self.stamp())
        self._heading = step, split
        if split == "train" and self._resumed_at is not None:
            if 0 <= int(step) - self._resumed_at < max(1, self._interval):
                self.note(Topic.PARTIAL_MEAN, numbers=(int(step),))
            self._resumed_at = None

    @marker(r"\(Steps: ", rf"({COUNT})\) Finished ({COUNT}) epoch training")
    def _epoch_end(self, step: str, epoch: str) -> None:
        self.advance(epoch=int(epoch), epoch_first_step=int(step))

    @marker("learning rate: ", rf"({NUMBER})(?=\s)")
    def _rate(self, rate: str) -> None:
        if self._heading and self._heading[1] == "train":
            if not self.out.last_steps:
                self.note(Topic.RATE_ROUNDED, numbers=(1e-6,))
            self.gather("train", self.step, {"lr": rate})
            self._heading = None  # a GAN prints its discriminators' rates next

    @marker("Successfully ", rf"saved checkpoint @ ({COUNT}) ?steps")
    def _checkpoint(self, step: str) -> None:
        self.saved(int(step), f"checkpoint-{step}steps.pkl")

    @marker("Checkpoint saved at step ", rf"({COUNT})(?=\s)")
    def _kantts_checkpoint(self, step: str) -> None:
        self.saved(int(step), f"checkpoint_{step}.pth")

    @marker(r"Finished training\.")
    @marker("training spent: ")
    def _done(self) -> None:
        self.end(Outcome.FINISHED)

    _garbled = unreadable(r"\(Steps: ", r"\d+\) (?:train|eval)/")


TRAINER = Trainer(
    name="parallelwavegan",
    title="ParallelWaveGAN / KAN-TTS",
    reader=ParallelWaveGanReader,
    signature=(r"\(Steps: \d+\) (?:train|eval)/", r"log_interval_steps = \d+\s", r"train_max_steps = \d+\s"),
    log_names=("train.log", "stdout.log"),
    checkpoint_names=("checkpoint-*steps.pkl", "ckpt/checkpoint_*.pth"),
    checkpoint_number=_STEP_IN_NAME,
    event_folders=("log",),
    wording=Wording(restore_flag="--resume {path}"),
)

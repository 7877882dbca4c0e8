"""StyleTTS and StyleTTS2: both stages, and fine-tuning."""

import math
from collections.abc import Collection

from ttslog.events import Outcome
from ttslog.lines import EpochCounter, LineReader
from ttslog.pairs import PHRASE, REST_OF_LINE, Pairs
from ttslog.reader import unreadable
from ttslog.roles import Role, role_by_name
from ttslog.scanner import marker
from ttslog.trainer import Model, Settings, Trainer, Wording
from ttslog.values import COUNT, NUMBER

_TRAIN_PAIRS = Pairs(PHRASE, ": ", decimals=5)
_EVAL_PAIRS = Pairs(PHRASE, ": ", decimals=3)


class StyleTtsReader(LineReader):
    def __init__(self) -> None:
        super().__init__()
        self._epochs = EpochCounter(1)
        self._index = self._interval = self._batches = 0
        self._gpus = 1
        self._mel_name = "Mel Loss"  # stage 2 calls it Loss

    @marker(r"Epoch \[", rf"({COUNT})/({COUNT})\], Step \[({COUNT})/({COUNT})\], {REST_OF_LINE}")
    def _step(self, epoch_text: str, epochs: str, index_text: str, batches: str, rest: str) -> None:
        epoch, index, time = int(epoch_text), int(index_text), self.stamp()
        if epoch != self.out.progress.epoch or index < self._index or int(batches) != self._batches:
            self._next_epoch(epoch, int(epochs), int(batches), time)
            self._interval = index
        self._index = index
        names, values = _TRAIN_PAIRS.read(rest)
        self._mel_name = names[0] if names else self._mel_name
        self.train(self._epochs.first_step + index, names, values, time)

    def _next_epoch(self, epoch: int, epochs: int, batches: int, time: float) -> None:
        if batches != self._batches:
            self._epochs, self._gpus = EpochCounter(1), 1
        elif epoch == self._epochs.epoch + 1 and self._interval:
            # The printed length of an epoch ignores that the GPUs share it.
            self._gpus = batches // (self._index + self._interval) + 1
        if self.out.last_steps and (epoch == self._epochs.epoch or batches != self._batches):
            self.start_up()
        self._batches, length = batches, batches // self._gpus
        self._epochs.move_to(epoch, length)
        self.begin_epoch(
            epoch,
            time,
            epoch_total=epochs,
            last_epoch=epochs,
            epoch_first_step=self._epochs.first_step,
            epoch_steps=length,
        )

    @marker("Time elasped: ", rf"({NUMBER})(?=\s)")
    def _time_into_epoch(self, seconds: str) -> None:
        if self._index and 0 < float(seconds) < math.inf:
            self.advance(step_seconds=float(seconds) / self._index)

    @marker("Validation ", rf"(?:mel )?loss: {REST_OF_LINE}")
    def _validation(self, rest: str) -> None:
        names, values = _EVAL_PAIRS.read(f"{self._mel_name}: {rest}")
        self.evaluate(self.step, tuple(name.replace(" loss", " Loss") for name in names), values, self.stamp())
        if names and self.out.progress.epoch is not None and self.out.progress.epoch == self.out.progress.last_epoch:
            self.end(Outcome.FINISHED)

    _garbled = unreadable(r"Epoch \[")


def role(name: str) -> Role:
    """The SLM terms are losses of a second contest, against WavLM."""
    return Role.ADVERSARIAL if name in ("SLM Loss", "LM Loss", "SLoss") else role_by_name(name)


def identify(names: Collection[str], _: Settings) -> Model:
    if "Loss" in names:
        return Model("StyleTTS2 fine-tuning" if "SLoss" in names else "StyleTTS2 stage 2", "Loss")
    return Model("StyleTTS2 stage 1", "Mel Loss") if "Mel Loss" in names else Model(None, None)


TRAINER = Trainer(
    name="styletts2",
    title="StyleTTS2",
    reader=StyleTtsReader,
    signature=r"Epoch \[\d+/\d+\], Step \[\d+/\d+\], (?:Mel Loss: |Loss: \S{1,40}, (?:Disc|Avd|Adv) Loss: )",
    log_names=("train.log",),
    checkpoint_names=("epoch_1st_*.pth", "epoch_2nd_*.pth"),
    checkpoint_number=r"_(?P<epoch_index>\d{5})\.pth$",
    printed_tags=r"mel_loss|slm_loss|d_loss_slm|gen_loss_slm",
    role=role,
    identify=identify,
    wording=Wording(
        restore_flag="pretrained_model: {path} in the config",
        full_precision="launch with --mixed_precision=no",
    ),
)

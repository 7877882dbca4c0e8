"""CosyVoice. Every rank prints its batches within the epoch; the step comes only with validation."""

from ttslog.events import Topic
from ttslog.lines import LineReader
from ttslog.pairs import REST_OF_LINE, Pairs
from ttslog.reader import unreadable
from ttslog.scanner import marker
from ttslog.trainer import Trainer, Wording
from ttslog.values import COUNT

_PAIRS = Pairs(r"\b[A-Za-z]\w{0,80}", "[ _]")


class CosyVoiceReader(LineReader):
    def __init__(self) -> None:
        super().__init__()
        self._batches_per_step = 1
        self._validated_step = 0

    @marker("Epoch ", rf"({COUNT}) TRAIN info lr \S+ rank 0\s")
    def _epoch(self, number: str) -> None:
        if int(number) == self.out.progress.epoch:
            self.start_up()
        self._enter(int(number))

    def _enter(self, epoch: int) -> None:
        before = self.out.progress
        going_on = before.epoch is not None and epoch > before.epoch
        first = max(self.step, self._validated_step) if going_on else 0
        length = first - (before.epoch_first_step or 0) if going_on else None
        self.begin_epoch(epoch, self.stamp(), epoch_first_step=first, epoch_steps=length or None)
        if not going_on:
            self._validated_step = 0
            self.note(Topic.RATE_ROUNDED, numbers=(1e-8,))

    @marker("using accumulate grad, new batch size is ", rf"({COUNT}) times")
    def _accumulation(self, batches: str) -> None:
        self._batches_per_step = max(1, int(batches))

    @marker("TRAIN Batch ", rf"({COUNT})/({COUNT}) ([^\n]{{0,2000}} )rank 0\s")
    def _batch(self, epoch: str, batch: str, rest: str) -> None:
        if int(epoch) != self.out.progress.epoch:
            self._enter(int(epoch))
        step = (self.out.progress.epoch_first_step or 0) + int(batch) // self._batches_per_step
        self.gather("train", step, _PAIRS.as_dict(rest), self.stamp())

    @marker("Epoch ", rf"\d+ Step ({COUNT}) CV info lr \S+ 0 rank {REST_OF_LINE}")
    def _validation(self, next_step: str, rest: str) -> None:
        self.release()
        self._validated_step = max(self.step, int(next_step) - 1)
        self.evaluate(self._validated_step, *_PAIRS.read(rest), self.stamp())

    @marker("Checkpoint: save to checkpoint ", r"([^\n]{1,1000}\.pt)(?=\s)")
    def _checkpoint(self, path: str) -> None:
        if path.endswith("init.pt"):
            self.start_up("init")
        else:
            self.saved(self._validated_step, path)

    _garbled = unreadable("TRAIN Batch ", r"(?![^\n]{0,2000}rank \d)")


TRAINER = Trainer(
    name="cosyvoice",
    title="CosyVoice",
    reader=CosyVoiceReader,
    signature=(r"TRAIN (?:Batch \d+/\d+ \w|info lr )", r"\[Rank \d+\] Checkpoint: save to checkpoint "),
    checkpoint_names=("epoch_*.pt",),
    checkpoint_number=r"epoch_(?P<epoch>\d{1,9})_whole|_step_(?P<step>\d{1,15})",
    wording=Wording(restore_flag="--checkpoint {path}", full_precision="leave out --use_amp"),
)

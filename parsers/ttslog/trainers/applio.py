"""Applio, an RVC fork that prints one line per epoch. Its losses are in its event files."""

from ttslog.events import Outcome
from ttslog.lines import LineReader
from ttslog.pairs import REST_OF_LINE, WORD, Pairs
from ttslog.reader import unreadable
from ttslog.roles import DERIVED_STEP_TIME
from ttslog.scanner import marker
from ttslog.trainer import Trainer
from ttslog.trainers import vits
from ttslog.values import COUNT, clock_seconds

_PAIRS = Pairs(WORD, "=")
_EPOCH_LINE = rf"({COUNT}) \| step=({COUNT}) \| time=[\d:]+ \| training_speed=(\d{{1,4}}:\d\d:\d\d)"


class ApplioReader(LineReader):
    @marker(r"\| epoch=", _EPOCH_LINE + REST_OF_LINE)
    def _epoch(self, epoch: str, step_text: str, duration: str, rest: str) -> None:
        step, values = int(step_text), _PAIRS.as_dict(rest)
        self.begin_epoch(int(epoch))
        if (self.out.last_steps or epoch == "1") and step > self.step:
            values[DERIVED_STEP_TIME] = clock_seconds(duration) / (step - self.step)
            self.advance(epoch_first_step=self.step, epoch_steps=step - self.step)
        self.train(step, tuple(values), list(map(float, values.values())))

    @marker("Loaded ", r"(?:checkpoint|pretrained \(G\)) '([^\n']{1,1000})'")
    def _loaded(self, path: str) -> None:
        self.restored(path)

    @marker("Saved model '", r"([^\n']{0,1000}G_\d+\.pth)'")
    def _checkpoint(self, path: str) -> None:
        self.saved(self.step, path)

    @marker("Training has been successfully completed")
    def _done(self) -> None:
        self.end(Outcome.FINISHED)

    _garbled = unreadable(r"\| epoch=")


TRAINER = Trainer(
    name="applio",
    title="Applio",
    reader=ApplioReader,
    signature=(r"\| epoch=\d+ \| step=\d+ \| time=", r"Loaded pretrained \(G\) '"),
    checkpoint_names=vits.TRAINER.checkpoint_names,
    checkpoint_number=vits.TRAINER.checkpoint_number,
    judge_tags=True,
    wording=vits.TRAINER.wording,
)

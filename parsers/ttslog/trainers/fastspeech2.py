"""ming024's FastSpeech2, which writes training and validation to two files."""

from ttslog.bars import BAR, seconds_per_step
from ttslog.lines import LineReader
from ttslog.pairs import PHRASE, REST_OF_LINE, Pairs
from ttslog.reader import unreadable
from ttslog.scanner import marker
from ttslog.trainer import Model, Trainer, Wording, first_loss
from ttslog.values import COUNT

_PAIRS = Pairs(PHRASE, ": ", decimals=4)


class FastSpeech2Reader(LineReader):
    @marker("Step ", rf"({COUNT})/({COUNT}), (?=Total Loss){REST_OF_LINE}")
    def _step(self, step: str, last_step: str, rest: str) -> None:
        self.train(int(step), *_PAIRS.read(rest))
        self.count_to(int(last_step))

    @marker("Training: ", rf" *\d{{1,3}}%{BAR}")
    def _bar(self, _count: str, _total: str, rate: str | None, inverted: str | None, _postfix: str) -> None:
        self.advance(step_seconds=seconds_per_step(rate, inverted))

    @marker("Validation Step ", rf"({COUNT}), {REST_OF_LINE}")
    def _validation(self, step: str, rest: str) -> None:
        self.evaluate(int(step), *_PAIRS.read(rest))

    _garbled = unreadable("Step ", r"\d+/")


TRAINER = Trainer(
    name="fastspeech2",
    title="FastSpeech2",
    reader=FastSpeech2Reader,
    signature=r"Step \d+(?:/\d+)?, Total Loss: \S{1,40}, Mel Loss: ",
    log_names=("train/log.txt", "val/log.txt"),
    checkpoint_names=("../../ckpt/{run}/*.pth.tar",),
    checkpoint_number=r"^(?P<step>\d{1,15})\.pth",
    # The pitch term can make up most of the total's distance from training, while the audio is fine.
    identify=lambda names, _: Model("FastSpeech2", "Mel Loss" if "Mel Loss" in names else first_loss(names)),
    wording=Wording(after_restore="Pass its number as --restore_step."),
)

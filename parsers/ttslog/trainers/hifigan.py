"""HiFi-GAN's own trainer and those built on it, such as BigVGAN. Validation is only in its event files."""

from ttslog.lines import LineReader
from ttslog.pairs import PHRASE, REST_OF_LINE, Pairs
from ttslog.reader import unreadable
from ttslog.scanner import marker
from ttslog.trainer import Model, Trainer, Wording, by_names
from ttslog.values import COUNT, NUMBER

_PAIRS = Pairs(PHRASE, ": +", decimals=3)
_GENERATOR = rf"([^\n']{{0,1000}}?\bg_({COUNT}))"


class HifiGanReader(LineReader):
    def __init__(self) -> None:
        super().__init__()
        self._error_name = "Mel-Spec. Error"

    @marker("Initializing Training Process")
    def _banner(self) -> None:
        self.start_up("banner")

    @marker("Loading '", rf"{_GENERATOR}'")
    def _loaded(self, path: str, step: str) -> None:
        self.restored(path, int(step))

    @marker("Epoch: ", rf"({COUNT})(?= *\n)")
    def _epoch(self, number: str) -> None:
        self.begin_epoch(int(number))

    @marker("Steps ?: ", rf"({COUNT}), (?=Gen Loss){REST_OF_LINE}")
    def _step(self, step: str, rest: str) -> None:
        names, values = _PAIRS.read(rest)
        self._error_name = names[1] if names[1:] else self._error_name
        self.train(int(step), names, values, self.stamp())

    @marker("val err tot: ", rf" *({NUMBER})(?=\s)")
    def _validation(self, error: str) -> None:
        self.evaluate(self.step, (self._error_name,), [error])

    @marker("Saving checkpoint to ", rf"{_GENERATOR}(?=\s)")
    def _checkpoint(self, path: str, step: str) -> None:
        self.saved(int(step), path)

    _garbled = unreadable("Steps ?: ")


TRAINER = Trainer(
    name="hifigan",
    title="HiFi-GAN",
    reader=HifiGanReader,
    signature=(r"Initializing Training Process\.\.", r"Steps ?: \d+, Gen Loss Total ?:"),
    checkpoint_names=("g_[0-9]*",),
    event_folders=("logs",),
    judge_tags=True,
    identify=lambda names, settings: Model("HiFi-GAN", by_names(names, settings).headline),
    wording=Wording(
        after_restore="The trainer loads the highest g_ and do_ files in its folder: move the later ones away first."
    ),
)

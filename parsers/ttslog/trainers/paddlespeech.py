"""PaddleSpeech's acoustic models and vocoders. Every rank prints, and validation prints once per batch."""

from collections.abc import Collection

from ttslog.lines import LineReader
from ttslog.pairs import REST_OF_LINE, WORD, Pairs
from ttslog.reader import unreadable
from ttslog.roles import DERIVED_COMPUTE_TIME
from ttslog.scanner import marker
from ttslog.trainer import Model, Settings, Trainer, Wording, by_names
from ttslog.values import COUNT, NUMBER

_PAIRS = Pairs(WORD, ": ", decimals=6)
_MODELS = {
    "generator_kl_loss": "VITS",
    "pitch_loss": "FastSpeech2",
    "ssim_loss": "SpeedySpeech",
    "bce_loss": "Tacotron2 or TransformerTTS",
    "feature_matching_loss": "HiFi-GAN",
    "sub_spectral_convergence_loss": "Multi-band MelGAN",
    "spectral_convergence_loss": "Parallel WaveGAN",
}


class PaddleReader(LineReader):
    def __init__(self) -> None:
        super().__init__()
        self._rank: str | None = None  # the one that is followed
        self._sums: dict[str, tuple[float, int]] = {}

    @marker("rank: ", r"0, pid: \d+, parent_pid: ")
    def _banner(self) -> None:
        self.start_up("rank")

    def _is_followed(self, rank: str) -> bool:
        self._rank = self._rank or rank
        return rank == self._rank

    @marker("iter: ", rf"({COUNT})/(?:({COUNT})|None), Rank: (\d+), {REST_OF_LINE}")
    def _step(self, step: str, last_step: str | None, rank: str, rest: str) -> None:
        if not self._is_followed(rank):
            return
        self._sums = {}
        self.release()
        values = _PAIRS.as_dict(rest)
        if "avg_batch_cost" in values and "avg_reader_cost" in values:
            values[DERIVED_COMPUTE_TIME] = float(values["avg_batch_cost"]) - float(values["avg_reader_cost"])
        self.train(int(step), tuple(values), list(map(float, values.values())), self.stamp())
        if last_step:
            self.count_to(int(last_step))

    @marker("Rank: ", rf"(\d+), step: ({COUNT}), time: *({NUMBER})s/({NUMBER})s, {REST_OF_LINE}")
    def _waveflow_step(self, rank: str, step: str, loading: str, computing: str, rest: str) -> None:
        if self._is_followed(rank):
            names, values = _PAIRS.read(rest)
            self.train(int(step), (*names, "loader_time", "step_time"), [*values, loading, computing], self.stamp())

    @marker("Evaluate: ", REST_OF_LINE)
    def _eval_batch(self, rest: str) -> None:
        for name, value in _PAIRS.as_dict(rest).items():
            total, count = self._sums.get(name, (0.0, 0))
            self._sums[name] = total + float(value), count + 1
        if self._sums:
            self.gather("eval", self.step, {name: total / count for name, (total, count) in self._sums.items()})

    _garbled = unreadable("iter: ", r"\d+/")


def identify(names: Collection[str], settings: Settings) -> Model:
    name = next((model for telltale, model in _MODELS.items() if telltale in names), None)
    return Model(name, by_names(names, settings).headline)


TRAINER = Trainer(
    name="paddlespeech",
    title="PaddleSpeech",
    reader=PaddleReader,
    signature=(
        r"iter: \d+/(?:\d+|None), Rank: \d",
        r"rank: 0, pid: \d+, parent_pid: ",
        r"Rank: \d+, step: \d+, time: *[\d.]+s/",
        r"Evaluate: \w{0,40}loss: ",
    ),
    log_names=("worker_0.log",),
    checkpoint_names=("checkpoints/snapshot_iter_*.pdz",),
    identify=identify,
    wording=Wording(
        after_restore="PaddleSpeech loads the last line of checkpoints/records.jsonl: delete the lines after that one."
    ),
)

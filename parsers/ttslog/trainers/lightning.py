"""PyTorch Lightning's console: Piper, NeMo, Matcha-TTS and GPT-SoVITS's first stage."""

import re
from dataclasses import replace

from ttslog.bars import BarReader, seconds_per_step
from ttslog.events import Outcome, Topic
from ttslog.pairs import REST_OF_LINE, WORD, Fields, Pairs
from ttslog.roles import Role, role_by_name
from ttslog.scanner import marker
from ttslog.tags import sort_tag
from ttslog.trainer import Trainer, Wording
from ttslog.values import COUNT, NUMBER

_SMOOTHED_STEPS = 20
_RICH_METRICS = Pairs(WORD, ": ")


class LightningReader(BarReader):
    shows_exact_step = False  # it is rounded to three digits, like any metric

    def __init__(self) -> None:
        super().__init__()
        self._named = self._smoothed = False

    def drawn(self, description: str, count: int, total: int, pace: float | None, postfix: Fields) -> None:
        super().drawn(description, count, total, pace, postfix)
        # Before version 2, Lightning puts a smoothed loss on the bar by itself, ahead of the version.
        if postfix[0][:2] == ("loss", "v_num") and not self._smoothed:
            self._smoothed = True
            self.note(Topic.RUNNING_MEAN, "loss", (_SMOOTHED_STEPS,))

    @marker("GPU available: ")
    def _banner(self) -> None:
        self.start_up("devices")
        self.train_batches = None

    @marker(" • ", rf"[\d:-]{{4,12}} +({NUMBER})it/s(?={REST_OF_LINE})")
    def _rich_bar(self, rate: str, metrics: str) -> None:
        """Only the metrics on the bar's own line are read: a narrow terminal wraps the others, or cuts them."""
        if found := re.search(rf"^([^━╺╸]*)[━╺╸]+ +({COUNT})/({COUNT}) ", self.line_before()):
            self.drawn(
                found[1], int(found[2]), int(found[3]), seconds_per_step(rate, None), _RICH_METRICS.read(metrics)
            )

    @marker(r"\[NeMo ")
    def _nemo(self) -> None:
        if not self._named:
            self._named = True
            self.note(Topic.MODEL, "NeMo")

    @marker(":piper_train:Namespace", r"([^\n]*?)(?: max_epochs=(\d{1,9})\b|\n|\Z)")
    def _piper_options(self, _: str, epochs: str | None) -> None:
        self.start_up("options")
        if epochs:
            self.advance(epoch_total=int(epochs), last_epoch=int(epochs) - 1)

    @marker("The number of training batches ", rf"\(({COUNT})\)")
    def _batches(self, count: str) -> None:
        self.train_batches = int(count)

    @marker("Restoring states from the checkpoint path at ", r"([^\n]{1,1000})(?=\n)")
    def _restoring(self, path: str) -> None:
        self.restored(path)

    @marker(
        ", global step ",
        rf"({COUNT}): '?([\w/.-]{{1,100}})'? reached ({NUMBER}) \(best ({NUMBER})\), "
        r"""saving model to ['"]([^\n]{1,1000}?)['"] as top""",
    )
    def _checkpoint(self, global_step: str, tag: str, value: str, best: str, path: str) -> None:
        # Lightning's own count goes up once per optimizer, so it is used only where there is no bar.
        step = self.step or int(global_step)
        split, name = sort_tag(tag)
        if split == "eval":
            self.gather("eval", step, {name: value})
        self.saved(step, path, best=value == best)

    @marker("`Trainer.fit` stopped: ", r"(No training batches)|`max_\w+=\d+` reached")
    def _stopped(self, no_batches: str | None) -> None:
        if no_batches:
            self.fail("`Trainer.fit` stopped: No training batches.")
        else:
            self.end(Outcome.FINISHED)

    @marker("Detected KeyboardInterrupt")
    def _interrupt(self) -> None:
        self.end(Outcome.INTERRUPTED)


def role(name: str) -> Role:
    """An epoch's mean only repeats what its steps have shown."""
    return Role.OTHER if name.endswith("_epoch") or name.startswith("epoch_avg_") else role_by_name(name)


TRAINER = Trainer(
    name="lightning",
    title="Lightning",
    reader=LightningReader,
    signature=(r"GPU available: (?:True|False)", r"v_num=[^\]\n]{1,2000}\]", r", global step \d+: "),
    log_names=("lightning_logs.txt",),
    checkpoint_names=("checkpoints/*.ckpt",),
    checkpoint_number=r"epoch=(?P<epoch>\d{1,9})(?:-step=(?P<step>\d{1,15}))?",
    judge_tags=True,
    role=role,
    wording=Wording(restore_flag="ckpt_path={path}", full_precision="set precision=32"),
)
PIPER = replace(
    TRAINER,
    name="piper",
    title="Piper",
    signature=":piper_train:",
    log_names=(),
    wording=Wording(restore_flag="--resume_from_checkpoint {path}", full_precision="use --precision 32"),
)

"""F5-TTS, whose bar has the loss and the number of updates."""

from ttslog.bars import BarReader
from ttslog.events import Outcome
from ttslog.scanner import marker
from ttslog.trainer import Model, Trainer, Wording, first_loss
from ttslog.values import COUNT


class F5Reader(BarReader):
    first_epoch = 1

    def is_training(self, epoch: int | None, names: tuple[str, ...]) -> bool:
        return epoch is not None and "loss" in names

    @marker("Saved last checkpoint at ", rf"(?:update|step) ({COUNT})(?=\s)")
    def _checkpoint(self, step: str) -> None:
        self.saved(int(step), "model_last.pt")
        if self.bar_is_full and self.out.last_steps and self.out.progress.epoch == self.out.progress.last_epoch:
            self.end(Outcome.FINISHED)


TRAINER = Trainer(
    name="f5",
    title="F5-TTS",
    reader=F5Reader,
    signature=r", loss=(?:(?<=update/s, loss=)|(?<=s/update, loss=)|(?<=step/s, loss=)|(?<=s/step, loss=))[^,]{1,20}, "
    r"(?:update|step)=\d",
    checkpoint_names=("model_*.pt",),
    judge_tags=True,
    identify=lambda names, _: Model("F5-TTS", first_loss(names)),
    wording=Wording(after_restore="The trainer loads model_last.pt if there is one: put that checkpoint in its place."),
)

"""The scalars of TensorBoard's event files, whichever trainer wrote them."""

import math
from collections.abc import Collection, Iterable

from ttslog.events import Outcome, Split
from ttslog.lines import LineReader
from ttslog.rows import whole_number
from ttslog.tags import is_per_eval_batch, sort_tag
from ttslog.trainer import Model, Settings, Trainer, by_names
from ttslog.trainers import huggingface, lightning

Scalar = tuple[float, int, bytes, float]  # time, step, tag, value

_NOT_METRICS = {"hp_metric", "step", "global_step", *huggingface.SUMMARY_NAMES}
_MODELS = {"loss/g/mel": "VITS", "loss_gen_all": "Piper", "sub_loss/prior_loss": "Matcha-TTS", "s2s_loss": "StyleTTS2"}


class _Curve:
    def __init__(self, split: Split, name: str, is_metric: bool) -> None:
        self.split, self.name, self.is_metric = split, name, is_metric
        self.step = -1  # its last, as written


class EventReader(LineReader):
    """Scalars of one step become one record. A position counts scalars, since there is no text."""

    def __init__(self, split: Split = "train") -> None:
        """`split` is that of tags which do not say."""
        super().__init__()
        self._split = split
        self._curves: dict[bytes, _Curve] = {}
        self._reached: dict[Split, int] = {"train": 0, "eval": 0}
        self._new_file = False

    def start_new_file(self) -> None:
        self._new_file = True

    def read(self, scalars: Iterable[Scalar]) -> None:
        curves = self._curves
        row: dict[str, float] = {}
        row_step, row_split = -1, ""
        for time, step, tag, value in scalars:
            self.position += 1
            curve = curves.get(tag) or curves.setdefault(tag, self._new_curve(tag.decode(errors="replace")))
            if not curve.is_metric:
                self._take_fact(curve, time, step, value)
            elif step == row_step and curve.split == row_split and curve.step < step:
                curve.step, row[curve.name] = step, value
            else:
                row = self._take_metric(curve, time, step, value)
                row_step, row_split = step if step == self._reached[curve.split] else -1, curve.split
                continue
            if not self._held:
                row_step = -1

    def _new_curve(self, tag: str) -> _Curve:
        said, name = sort_tag(tag)
        split = said or self._split
        is_metric = name != "epoch" and name not in _NOT_METRICS and not is_per_eval_batch(tag)
        taken = is_metric and any((each.split, each.name) == (split, name) for each in self._curves.values())
        return _Curve(split, tag if taken else name, is_metric)

    def _take_fact(self, curve: _Curve, time: float, step: int, value: float) -> None:
        if curve.name == "train_runtime":
            self.end(Outcome.FINISHED)
        elif curve.name == "epoch" and (epoch := whole_number(value)) is not None and self.out.in_launch:
            current = self.out.progress.epoch
            if current is None or epoch > current:
                # The record of this step, though written first, is the new epoch's.
                position = self.position
                if "train" in self._held and self.step == step:
                    self.position = self._held["train"][0]
                self.begin_epoch(epoch, math.nan if current is None else time)
                self.position = position

    def _take_metric(self, curve: _Curve, time: float, step: int, value: float) -> dict[str, float]:
        """Returns the record that it went into."""
        leads = curve.split == self._split or not self.out.last_steps
        # Only a tag that kept up with the run can show that it went back: others count epochs, or something else.
        went_back = step < curve.step and curve.step >= self._reached[curve.split] // 2
        if (not self.out.in_launch and not self.out.last_steps) or (leads and (went_back or self._new_file)):
            self._relaunch()
        curve.step = step
        if curve.split == "eval" and 2 * step < self._reached["train"]:
            step = self._reached["train"]
        step = self._reached[curve.split] = max(step, self._reached[curve.split])
        if curve.split in self._held and curve.name in self._held[curve.split][2]:
            self.release()
        self.gather(curve.split, step, {curve.name: value}, time)
        return self._held[curve.split][2]

    def _relaunch(self) -> None:
        self.release()
        self.out.launch(self.position)
        self._new_file = False
        self._reached = {"train": 0, "eval": 0}
        for curve in self._curves.values():
            curve.step = -1


def identify(names: Collection[str], settings: Settings) -> Model:
    name = next((model for telltale, model in _MODELS.items() if telltale in names), None)
    return Model(name, by_names(names, settings).headline)


TRAINER = Trainer(
    name="tensorboard",
    title="TensorBoard events",
    reader=EventReader,
    write_delay=120,
    checkpoint_names=("checkpoints/*.ckpt", "checkpoint-[0-9]*", "G_*.pth"),
    checkpoint_number=r"epoch=(?P<epoch>\d{1,9})|(?:^checkpoint-|^G_(?!233333))(?P<step>\d{1,15})",
    role=lightning.role,
    identify=identify,
)

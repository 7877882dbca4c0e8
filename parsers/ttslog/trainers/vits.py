"""VITS and its forks, which print their losses as a bare list. Only the config dump tells the forks apart."""

import math
import re
from collections.abc import Collection
from functools import cache
from typing import NamedTuple

from ttslog.events import Outcome, Topic
from ttslog.lines import LineReader, time_in
from ttslog.pairs import REST_OF_LINE, WORD, Pairs
from ttslog.roles import Role, role_by_name
from ttslog.scanner import marker
from ttslog.trainer import Model, Settings, Trainer, Wording
from ttslog.values import COUNT, NUMBER


class _Fork(NamedTuple):
    name: str
    telltales: tuple[str, ...]  # keys of its config
    lists: tuple[str, ...] = ()  # the losses that it may print, in order


_VITS = "disc gen fm mel dur kl"
_FORKS = (
    _Fork("RVC", ("if_f0", "spk_embed_dim")),
    _Fork("GPT-SoVITS", ("s2_ckpt_dir", "semantic_frame_rate"), ("disc gen fm mel kl_ssl kl", "cfm")),
    _Fork("HierTTS", ("sent_kl",), ("disc gen stft mel D kl_coeff",)),
    _Fork("so-vits-svc", ("ssl_dim",), ("disc gen fm mel kl",)),
    _Fork("MeloTTS", ("num_tones",), (_VITS,)),
    _Fork("Bert-VITS2", ("spk2id",), (_VITS,)),
    _Fork("MB-iSTFT-VITS", ("mb_istft_vits",), (f"{_VITS} subband", "disc gen fm mel wav dur kl subband")),
    _Fork("VITS", ("text_cleaners",), (_VITS,)),
)
_IN_EVERY_FORK = {1: "disc", 2: "gen", 4: "mel"}  # that prints at least five losses
_RVC_CAPS = {"loss_mel": ("75.000", "50.000"), "loss_kl": ("9.000", "5.000")}  # today's, and the first releases'
_RVC_PAIRS = Pairs(WORD, "=", decimals=3)
_LIST = rf"({NUMBER}(?:, {NUMBER}){{0,40}})\]"
_NAMED_STEP = (
    rf"[,\uff0c] ?(?:step|步数)[:\uff1a] ?({COUNT})[,\uff0c] ?(?:lr|学习率)[:\uff1a] ?({NUMBER})(?=[\s,\uff0c])"
)
# Saving only the latest checkpoint names it 2333333, or more threes, whatever the step.
_STEP_IN_NAME = r"G_(?!233333)(?P<step>\d{1,15})\.pth$"
_GENERATOR = r"((?:[^\n']{0,1000}[/\\])?G_\w{1,40}\.pth)"


@cache
def _names(lists: tuple[str, ...], count: int) -> tuple[str, ...]:
    words = next((each.split() for each in lists if len(each.split()) == count), None)
    if words is None:
        words = [_IN_EVERY_FORK.get(place, str(place)) if count >= 5 else str(place) for place in range(1, count + 1)]
    return (*(word if word == "kl_coeff" else f"loss_{word}" for word in words), "lr")


def _step_in(path: str) -> int | None:
    found = re.search(_STEP_IN_NAME, path)
    return int(found["step"]) if found else None


class VitsReader(LineReader):
    def __init__(self) -> None:
        super().__init__()
        self._lists: tuple[str, ...] = ()
        self._list_is_due = False  # some forks follow it with lists of their own
        self._place = "", ""  # of the last heading, which a second log handler repeats
        self._rvc_step: tuple[int, str] | None = None
        self._epochs_seconds = 0.0
        self._ended_epoch: int | None = None

    @marker(r"\{'(?:train|data)': \{", r"([^\n]*)")
    def _config(self, config: str) -> None:
        self.start_up("config")
        fork = next((fork for fork in _FORKS if any(f"'{key}':" in config for key in fork.telltales)), None)
        self._lists = fork.lists if fork else ()
        if fork:
            self.note(Topic.MODEL, fork.name)
        key = "total_epoch" if fork and fork.name == "RVC" else "epochs"
        if found := re.search(rf"'{key}': ({COUNT})[,}}]", config):
            self.advance(epoch_total=int(found[1]), last_epoch=int(found[1]))

    @marker("is not a git repository, therefore")
    def _git_warning(self) -> None:
        self.start_up("git")

    @marker("Loaded checkpoint '", r"([^\n']{1,1000})' \((?:iteration|epoch) ")
    @marker("loaded pretrained ", r"(\S{1,1000})\s")
    def _loaded(self, path: str) -> None:
        self.restored(path, _step_in(path))

    @marker("Train(?: E|ing e)poch: ", rf"({COUNT}) \[(\d+)%\]")
    @marker("训练(?:轮次|回合)[:\uff1a] ?", rf"({COUNT}) \[(\d+)%\]")
    def _heading(self, epoch: str, percent: str) -> None:
        if self._list_is_due and (epoch, percent) != self._place:
            self.skip()
        self._list_is_due, self._place = True, (epoch, percent)
        if int(epoch) != self.out.progress.epoch or self.out.crashed:
            self.begin_epoch(int(epoch))

    @marker(r"\[", rf"{_LIST}(?:{_NAMED_STEP})?")
    def _numbers(self, listed: str, step: str | None, rate: str | None) -> None:
        values = listed.split(", ")
        if step and rate:  # so-vits-svc 4
            self.train(int(step), _names(("disc gen fm mel kl",), len(values)), [*values, rate], self.stamp())
        elif not (self._list_is_due and len(values) >= 2 and re.fullmatch(COUNT, values[-2])):
            return
        elif len(values) == 2:
            self._rvc_step = int(values[0]), values[1]
        else:
            number = int(values.pop(-2))
            self.train(number, _names(self._lists, len(values) - 1), values, self.stamp())
        self._list_is_due = False

    @marker("loss_disc=", REST_OF_LINE)
    def _rvc_losses(self, rest: str) -> None:
        if self._rvc_step is None:
            return
        (step, rate), self._rvc_step = self._rvc_step, None
        first = not self.out.last_steps
        values = _RVC_PAIRS.as_dict(f"loss_disc={rest}")
        capped = {name: values.pop(name) for name, caps in _RVC_CAPS.items() if values.get(name) in caps}
        self.train(step, (*values, "lr"), [*map(float, values.values()), float(rate)], self.stamp())
        if first:
            self.note(Topic.MODEL, "RVC")
        for name, cap in capped.items():
            self.note(Topic.CAPPED, name, (float(cap), step))

    @marker(
        "====> ",
        rf"(?:Epoch|轮次|回合)[:\uff1a] ?({COUNT})(?:(\Z)|(?=[\s,\uff0c]))"
        rf"(?:, cost ({NUMBER}) s| \[([^\]\n]{{19}})\])?",
    )
    def _epoch_end(self, number: str, cut: str | None, cost: str | None, stamp: str | None) -> None:
        if cut is not None and int(number) != self.out.progress.epoch:
            return  # half written
        time = time_in(stamp) if stamp else self.stamp()
        self._ended_epoch = int(number)
        if cost and math.isnan(time):
            time = self._epochs_seconds = self._epochs_seconds + float(cost)
        if int(number) == self.out.progress.last_epoch:
            self._done()
        else:
            self.begin_epoch(int(number) + 1, time)

    @marker("Saving model and optimizer state at ", rf"(?:iteration|epoch) \d+ to {_GENERATOR}")
    def _checkpoint(self, path: str) -> None:
        step = _step_in(path)
        self.saved(self.step if step is None else step, path)

    @marker("Training ", r"is done\. The program is closed|completed; saving the final model")
    @marker("训练已完成")
    def _done(self) -> None:
        self.advance(epoch=self._ended_epoch)
        self.end(Outcome.FINISHED)


def role(name: str) -> Role:
    """A loss that its name does not explain may be any term of the contest."""
    return Role.ADVERSARIAL if re.fullmatch(r"loss_(?:\d+|D)", name) else role_by_name(name)


def identify(names: Collection[str], _: Settings) -> Model:
    return Model(None, next((name for name in ("loss_mel", "loss_cfm", "loss_1") if name in names), None))


TRAINER = Trainer(
    name="vits",
    title="VITS family",
    reader=VitsReader,
    signature=(
        r"\{'(?:train|data)': \{[^\n]{0,3000}'c_mel': ",
        r"is not a git repository, therefore hash value",
        r"Train(?: E|ing e)poch: \d+ \[\d+%\]",
        r"训练(?:轮次|回合)[:\uff1a] ?\d+ \[\d+%\]",
        r"Loaded checkpoint '[^\n']{0,1000}G_\w+\.pth' \(iteration ",
        r"Losses: \[[^\]\n]{1,400}\], step: \d",
        r"损失\uff1a\[",
    ),
    log_names=("train.log",),
    checkpoint_names=("G_*.pth", "logs_s2*/G_*.pth"),
    checkpoint_number=_STEP_IN_NAME,
    event_folders=("logs_s2*",),
    printed_tags=r"loss/g/(?:fm|mel|dur|kl|kl_ssl|subband)|loss/d/total",
    judge_tags=True,
    role=role,
    identify=identify,
    wording=Wording(
        after_restore="The trainer loads the highest G_ and D_ files in its folder: move the later ones away first.",
        full_precision='set "fp16_run": false in the config',
    ),
)

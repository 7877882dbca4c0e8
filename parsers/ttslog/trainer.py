"""All that the rest of the program may know about a trainer."""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from ttslog.reader import TextReader
from ttslog.roles import Role, role_by_name, words_of


class Schedule(NamedTuple):
    """The learning-rate schedule that a config asks for. `name` is the scheduler's class."""

    name: str
    base: float | None
    parameters: Mapping[str, Any]
    per_epoch: bool | None


@dataclass(frozen=True)
class Settings:
    """What a run's config adds to its log. Anything may be unknown."""

    model: str | None = None
    epochs: int | None = None
    save_step: int | None = None
    checkpoints_kept: int | None = None
    mixed_precision: bool | None = None
    best_by: str | None = None
    schedule: Schedule | None = None
    planned_changes: tuple[int, ...] = ()  # steps at which the task itself changes, so the loss may jump
    raw: Mapping[str, Any] = field(default_factory=dict)


class Model(NamedTuple):
    name: str | None
    headline: str | None


@dataclass(frozen=True)
class Wording:
    """The trainer's own flags and habits, for advice. Each is a phrase that fits into a sentence."""

    restore_flag: str | None = None  # with {path}
    after_restore: str = ""
    full_precision: str = "turn mixed precision off"
    schedule_per_step: str = "step the scheduler after every batch, not after every epoch"
    schedule_per_epoch: str = "step the scheduler after every epoch, not after every batch"
    stale_best: str = ""  # with {headline}: why a GAN's best model may be old


def first_loss(names: Collection[str], role: Callable[[str], Role] = role_by_name) -> str | None:
    """A fair headline for a model that nothing is known about."""
    return "loss" if "loss" in names else next((name for name in names if role(name) is Role.LOSS), None)


def by_names(names: Collection[str], _: Settings) -> Model:
    """A GAN's totals need not fall, so it is judged by its spectrogram loss if it has one."""
    losses = [name for name in names if role_by_name(name) is Role.LOSS]
    losses.sort(key=lambda name: "epoch" in words_of(name))
    contest = [name for name in names if role_by_name(name) is Role.ADVERSARIAL]
    spectral = [name for word in ("mel", "spectral", "stft") for name in losses if word in words_of(name)]
    whole = [name for name in losses if set(words_of(name)) <= {"total", "loss", "t", "step"}]
    ranked = [*spectral, *whole, *losses, *contest] if contest else [*whole, *losses]
    return Model(None, next(iter(ranked), None))


@dataclass(frozen=True, eq=False)
class Trainer:
    name: str
    title: str
    reader: type[TextReader]
    # Regexes that only this trainer's output matches; reading starts on the first one's line. Each should begin
    # with literal text, which is what makes the search fast, and may have no `|` outside a group.
    signature: str | tuple[str, ...] = ""
    generic: bool = False  # gives way to any other trainer, however late that one's signature comes
    reads_preamble: bool = False  # its reader must see what came before the signature
    rewrites_log: bool = False  # other content in its file replaces the run, where it would otherwise continue it
    write_delay: float = 0  # seconds for which it may hold its records back
    log_names: tuple[str, ...] = ()  # globs for its log file within a run folder
    checkpoint_names: tuple[str, ...] = ()  # globs for its checkpoints within a run folder; {run} is that one's name
    # Finds `step` in a checkpoint's name, or `epoch` as the log counts, or `epoch_index` where the log counts from 1.
    checkpoint_number: str = r"[_-](?P<step>\d{1,15})(?:\.|$)"
    event_folders: tuple[str, ...] = ()  # globs for its TensorBoard folders, besides the usual ones
    printed_tags: str = ""  # a regex for the TensorBoard tags that its log prints under quite other names
    judge_tags: bool = False  # its log leaves out metrics that matter, so rules may watch those of its event files
    config_name: str | None = None
    read_settings: Callable[[Mapping[str, Any]], Settings] = lambda config: Settings(raw=config)
    default_schedule: Schedule | None = None
    role: Callable[[str], Role] = role_by_name
    identify: Callable[[Collection[str], Settings], Model] = by_names
    wording: Wording = Wording()


UNKNOWN = Trainer("unknown", "Unknown trainer", TextReader)

"""All that the rest of the program may know about a trainer."""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from ttslog.reader import TextReader
from ttslog.roles import Role, role_by_name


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


@dataclass(frozen=True, eq=False)
class Trainer:
    name: str
    title: str
    reader: type[TextReader]
    signature: str = ""  # a regex that only this trainer's output matches; reading starts on its line
    log_names: tuple[str, ...] = ()  # globs for its log file within a run folder
    checkpoint_names: tuple[str, ...] = ()  # globs for its checkpoints within a run folder
    config_name: str | None = None
    read_settings: Callable[[Mapping[str, Any]], Settings] = lambda config: Settings(raw=config)
    default_schedule: Schedule | None = None
    role: Callable[[str], Role] = role_by_name
    identify: Callable[[Collection[str], Settings], Model] = lambda names, _: Model(None, first_loss(names))
    wording: Wording = Wording()


UNKNOWN = Trainer("unknown", "Unknown trainer", TextReader)

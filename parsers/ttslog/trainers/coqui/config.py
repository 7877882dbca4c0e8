"""Coqui's config.json. Any key may be absent, null or of a surprising type."""

from collections.abc import Mapping
from typing import Any, TypeVar

from ttslog.trainer import Schedule, Settings

_T = TypeVar("_T")


def read_settings(config: Mapping[str, Any]) -> Settings:
    return Settings(
        model=_typed(config, "model", str),
        epochs=_typed(config, "epochs", int),
        save_step=None if config.get("save_checkpoints") is False else _typed(config, "save_step", int),
        checkpoints_kept=_typed(config, "save_n_checkpoints", int),
        mixed_precision=_typed(config, "mixed_precision", bool),
        best_by=_typed(config, "target_loss", str),
        schedule=_schedule(config),
        planned_changes=_planned_changes(config),
        raw=config,
    )


def _schedule(config: Mapping[str, Any]) -> Schedule | None:
    # GAN configs keep an `lr` that nothing uses beside the generator's real one.
    suffix = "_gen" if "lr_gen" in config else ""
    name = _typed(config, f"lr_scheduler{suffix}", str)
    if not name:
        return None
    return Schedule(
        name,
        _typed(config, f"lr{suffix}", float),
        _typed(config, f"lr_scheduler{suffix}_params", dict) or {},
        _typed(config, "scheduler_after_epoch", bool),
    )


def _planned_changes(config: Mapping[str, Any]) -> tuple[int, ...]:
    """Tacotron's gradual training changes the frames per decoder step at each of its stages."""
    stages = _typed(config, "gradual_training", list) or []
    return tuple(stage[0] for stage in stages if isinstance(stage, list) and stage and isinstance(stage[0], int))


def _typed(config: Mapping[str, Any], key: str, kind: type[_T]) -> _T | None:
    value = config.get(key)
    return value if isinstance(value, kind) else None

"""The short facts about a run that the header and the summary share."""

from typing import NamedTuple

from ttslog.roles import Role
from ttslog.trainer import UNKNOWN
from ttswatch.run.pace import recent_seconds
from ttswatch.run.phrases import duration, number
from ttswatch.run.state import RunState

_JUST_NOW = 10


class Facts(NamedTuple):
    """Each is empty where the log does not hold it."""

    kind: str
    step: str
    epoch: str
    pace: str
    left: str
    left_until: str
    saved: str
    updated: str


def facts(state: RunState) -> Facts:
    run, progress = state.run, state.run.progress
    names = dict.fromkeys((run.trainer.title if run.trainer is not UNKNOWN else None, run.model.name))
    total = f"/{progress.epoch_total}" if progress.epoch_total is not None else ""
    seconds = state.pace.step_seconds or recent_seconds(run, Role.STEP_TIME)
    left = state.seconds_left
    return Facts(
        kind=" · ".join(name for name in names if name),
        step="" if run.step is None else f"step {run.step:,}",
        epoch="" if progress.epoch is None else f"epoch {progress.epoch}{total}",
        pace=f"{number(seconds, 2)} s/step" if seconds else "",
        left="" if left is None else f"{duration(left)} left",
        left_until="" if left is None else f"to the last {'epoch' if progress.last_step is None else 'step'}",
        saved=_saved(state),
        updated=f"updated {_ago(state.seen.quiet)}" if run.main.launches else "",
    )


def _saved(state: RunState) -> str:
    saved = [each for each in state.checkpoints if each.exists is not False]
    if not saved:
        return "no checkpoint yet" if state.run.step and state.run.trainer.checkpoint_names else ""
    newest = saved[-1]
    age = f", {_ago(state.seen.now - newest.file.modified)}" if newest.file else ""
    return f"last checkpoint at {newest.step:,}{age}"


def _ago(seconds: float) -> str:
    """Coarse on purpose: a clock that ticks keeps an idle terminal busy."""
    return "just now" if seconds < _JUST_NOW else f"{duration(seconds // _JUST_NOW * _JUST_NOW)} ago"

"""The short facts about a run that the header and the summary share."""

from collections.abc import Iterator
from typing import NamedTuple

from ttslog.events import Topic
from ttslog.roles import Role
from ttslog.trainer import UNKNOWN
from ttswatch.run.pace import recent_seconds
from ttswatch.run.phrases import counted, duration, number
from ttswatch.run.run import Run
from ttswatch.run.state import RunState, Status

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
    status: str  # the run's, or "disconnected" while that cannot be known
    remark: str  # what the scheduler says, and what the log does not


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
        status="disconnected" if state.seen.disconnected is not None and not state.status.ended else state.status.value,
        remark=", ".join(filter(None, (_about_the_job(state), *_caveats(run)))),
    )


def _caveats(run: Run) -> Iterator[str]:
    if run.skipped:
        yield f"{counted(run.skipped, 'unreadable entry', 'unreadable entries')} skipped"
    if capped := len(run.main.notes[Topic.CAPPED]):
        yield f"{counted(capped, 'capped value')} left out"
    if run.main.notes[Topic.STEPS_COUNTED]:
        yield "the log has no steps, so records are numbered"


def _about_the_job(state: RunState) -> str:
    job = state.seen.job
    if job is None:
        return ""
    if not job.running or job.ends_at is None:
        return job.described
    limit = max(0.0, job.ends_at - state.seen.now)
    saving = _seconds_to_checkpoint(state)
    if saving is None:
        return f"time limit in {duration(limit)}"
    return f"time limit in {duration(limit)}, next checkpoint in {duration(saving)}{' (too late)' * (saving > limit)}"


def _seconds_to_checkpoint(state: RunState) -> float | None:
    """By the config's interval, or else by that of the last two checkpoints."""
    step, seconds = state.run.step, state.pace.step_seconds
    if step is None or not seconds or state.status is not Status.RUNNING:
        return None
    saved = [each.step for each in state.checkpoints if not each.saved_as_best and not each.abandoned]
    if every := state.run.settings.save_step:
        return (every - step % every) * seconds
    if len(saved) > 1 and (gap := saved[-1] - saved[-2]) > 0:
        return (gap - max(0, step - saved[-1]) % gap) * seconds
    return None


def _saved(state: RunState) -> str:
    saved = [each for each in state.checkpoints if each.exists is not False]
    if state.checkpoints and not saved:
        return "no checkpoint left on disk"
    if not saved:
        return "no checkpoint yet" if state.run.step and state.run.trainer.checkpoint_names else ""
    newest = saved[-1]
    age = f", {_ago(state.seen.now - newest.file.modified)}" if newest.file else ""
    return f"last checkpoint at {newest.step:,}{age}"


def _ago(seconds: float) -> str:
    """Coarse on purpose: a clock that ticks keeps an idle terminal busy."""
    return "just now" if seconds < _JUST_NOW else f"{duration(seconds // _JUST_NOW * _JUST_NOW)} ago"

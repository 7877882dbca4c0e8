"""After a numeric failure: which checkpoint is still good, and how to go on from it."""

import shlex
from collections.abc import Iterable
from dataclasses import replace

from ttswatch.alerts.alert import Alert
from ttswatch.run.checkpoints import SavedModel
from ttswatch.run.phrases import duration, sentences
from ttswatch.run.state import RunState, Status


def with_way_back(state: RunState, alerts: list[Alert]) -> list[Alert]:
    """Trouble that began as a divergence and ended as a NaN has one way back, and one remedy: the divergence's."""
    ruined = [alert for alert in alerts if alert.active and alert.good_step is not None]
    if not ruined:
        return alerts
    advice = _way_back(state, alerts, next((alert.remedy for alert in ruined if alert.remedy), ""))
    return [replace(alert, advice=sentences(alert.advice, advice)) if alert in ruined else alert for alert in alerts]


def healthy_checkpoints(state: RunState, alerts: Iterable[Alert]) -> list[SavedModel]:
    """Those that were saved neither after an onset that still stands, nor during one that has passed."""
    troubles = [alert for alert in alerts if alert.good_step is not None]
    return [
        saved
        for saved in state.checkpoints
        if not saved.abandoned and not any(_spoiled(state, saved, alert) for alert in troubles)
    ]


def spoiled_steps(state: RunState, healthy: list[SavedModel]) -> set[int]:
    return {saved.step for saved in state.checkpoints} - {saved.step for saved in healthy}


def _spoiled(state: RunState, saved: SavedModel, alert: Alert) -> bool:
    if saved.position is not None:
        launch = state.run.main.launch_at(saved.position)
        if launch != alert.launch:
            return launch > alert.launch and alert.active
        if saved.saved_as_best and saved.position < alert.position:
            return False  # its own evaluation vouches for it
    recovered = alert.cleared_step is not None and saved.step > alert.cleared_step
    return saved.step > (alert.good_step or 0) and not recovered


def _way_back(state: RunState, alerts: list[Alert], remedy: str) -> str:
    wording = state.run.trainer.wording
    good = healthy_checkpoints(state, alerts)
    usable = {saved.step: saved.path for saved in good if saved.exists is not False}
    folder = state.seen.folder
    if folder:
        spoiled = spoiled_steps(state, good)
        usable |= {step: path for step, path in folder.kept.items() if step not in spoiled}
    if not usable:
        if good:
            return sentences("No checkpoint from before this is left on disk; --keep-good holds one next time.", remedy)
        return sentences("No checkpoint is known from before this." * bool(state.run.trainer.checkpoint_names), remedy)
    step = max(usable)
    path = usable[step]
    saved = next((each for each in good if each.path == path), None)
    unseen = "; check that it is still on disk" if folder is None else ""
    how = wording.restore_flag.format(path=shlex.quote(path)) if wording.restore_flag else path
    return sentences(
        f"The last good checkpoint is from step {step:,}{unseen}.",
        _deletion(state, saved) if saved else "",
        remedy,
        f"Restart {'with' if wording.restore_flag else 'from'} {how}",
        wording.after_restore and f"({wording.after_restore})",
    )


def _deletion(state: RunState, saved: SavedModel) -> str:
    settings, step = state.run.settings, state.run.step
    if saved.saved_as_best or state.status is not Status.RUNNING or step is None:
        return ""
    if not settings.save_step or not settings.checkpoints_kept:
        return ""
    deleted_at = (saved.step // settings.save_step + settings.checkpoints_kept) * settings.save_step
    seconds = state.pace.step_seconds
    when = f", in about {duration((deleted_at - step) * seconds)}" if seconds and deleted_at > step else ""
    return f"The trainer will delete it at step {deleted_at:,}{when}: copy it now."

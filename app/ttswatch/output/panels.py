"""Which charts a picture of a run has, and what is marked on the first. Knows nothing of matplotlib."""

import math
from typing import NamedTuple

from ttslog.events import SPLITS
from ttslog.roles import Role
from ttswatch.alerts.alert import Severity
from ttswatch.monitor.snapshot import Snapshot
from ttswatch.run.run import Run
from ttswatch.run.series import Series

_MOST_CHECKPOINTS = 12
_VITAL_ROLES = (Role.LEARNING_RATE, Role.GRAD_NORM, Role.STEP_TIME)
_ROLE_ORDER = (Role.LOSS, Role.DISCRIMINATOR, Role.ADVERSARIAL, *_VITAL_ROLES)


class Panel(NamedTuple):
    name: str
    role: Role
    curves: list[Series]  # train, eval or both


def panels(run: Run, most: int | None = None) -> list[Panel]:
    """The headline first. Where not all fit, losses give way to the learning rate, gradient norm and step time."""
    by_name: dict[str, Panel] = {}
    for split in SPLITS:
        for name, series in run.metrics[split].items():
            if series.present.any():
                by_name.setdefault(name, Panel(name, series.role, [])).curves.append(series)

    def place(panel: Panel) -> tuple[bool, int]:
        rank = _ROLE_ORDER.index(panel.role) if panel.role in _ROLE_ORDER else len(_ROLE_ORDER)
        return panel.name != run.model.headline, rank

    needed = {run.model.headline, *(first.name for role in _VITAL_ROLES if (first := run.first(role)))}
    chosen = sorted(by_name.values(), key=lambda panel: (panel.name not in needed, place(panel)))[:most]
    return sorted(chosen, key=place)


def marks(snapshot: Snapshot) -> dict[str, list[int]]:
    """What happened at which steps, on the branch of the run that goes on."""
    cutoffs = snapshot.state.run.main.cutoffs()
    saved = [each for each in snapshot.state.checkpoints if not each.abandoned]
    periodic = [each.step for each in saved if not each.saved_as_best and each.exists is not False]
    onsets = [
        (each.severity, each.step)
        for each in snapshot.alerts
        if each.step is not None and each.step < cutoffs[each.launch]
    ]
    return {
        "checkpoint": periodic[-_MOST_CHECKPOINTS:],
        "restart": [int(cutoff) for cutoff in cutoffs if math.isfinite(cutoff)],
        "best model": [each.step for each in saved if each.best],
        **{
            level.label: [step for severity, step in onsets if severity is level]
            for level in (Severity.WARNING, Severity.CRITICAL)
        },
    }

"""What an alert rests on: the values around its onset, and the log's own lines."""

import numpy as np

from ttslog.roles import Role
from ttswatch.alerts.alert import Alert
from ttswatch.monitor.snapshot import Snapshot
from ttswatch.run.phrases import number

_ROWS_AROUND = 4
_CONTEXT_ROLES = (Role.LEARNING_RATE, Role.GRAD_NORM, Role.LOSS_SCALE)
_EXCERPT_CHARACTERS = 2000
_EXCERPT_LINES = 24


def values_around(snapshot: Snapshot, alert: Alert) -> list[str]:
    """A small table of the alert's metric, with the rate, gradient norm and loss scale of the same records."""
    run = snapshot.state.run
    named = [metrics[alert.metric] for metrics in run.metrics.values() if alert.metric in metrics]
    for series in named:
        positions = series.table.positions
        onset = int(np.searchsorted(positions, alert.position))
        if onset == len(positions) or positions[onset] != alert.position:
            continue
        context = [each for role in _CONTEXT_ROLES if (each := run.first(role)) and each.table is series.table]
        shown = list({each.name: each for each in (series, *context)}.values())
        table = [["", "step", *(each.name for each in shown)]]
        for row in range(max(0, onset - _ROWS_AROUND), min(len(positions), onset + _ROWS_AROUND + 1)):
            values = (number(each.values[row]) if each.present[row] else "" for each in shown)
            table.append(["onset" * (row == onset), f"{series.steps[row]:,}", *values])
        widths = [max(map(len, column)) for column in zip(*table, strict=True)]
        return ["  ".join(map(str.rjust, row, widths)) for row in table]
    return []


def log_excerpt(snapshot: Snapshot, alert: Alert) -> list[str]:
    if snapshot.raw is None:
        return []
    before = snapshot.raw.read(max(0, alert.position - 80), alert.position).rpartition("\n")[2]
    text = before + snapshot.raw.read(alert.position, alert.position + _EXCERPT_CHARACTERS)
    return [line.rstrip() for line in text.splitlines() if line.strip()][:_EXCERPT_LINES]

"""How fast a run goes: the time it has left, and how long it may be quiet."""

import math
from itertools import pairwise
from typing import NamedTuple

import bottleneck
import numpy as np

from ttslog.roles import Role
from ttslog.trainers import tensorboard
from ttswatch.run.log import Log
from ttswatch.run.run import Run

_RECENT_RECORDS = 200
_RECENT_EPOCHS = 20
_RECORDS_FOR_PAUSES = 5000
_EPOCHS_TO_KNOW_PAUSES = 6


class Pace(NamedTuple):
    step_seconds: float | None  # wall time per step, with evaluation and saving where the log has a clock
    seconds_left: float | None
    longest_pause: float | None  # between two records, in normal running


def measure_pace(run: Run) -> Pace:
    if not run.main.launches:
        return Pace(None, None, None)
    progress = run.progress
    epoch_seconds = _epoch_seconds(run)
    if epoch_seconds and progress.epoch_steps:
        step_seconds: float | None = epoch_seconds / progress.epoch_steps
    else:
        step_seconds = _clocked_step_seconds(run.main) or _printed_step_seconds(run) or progress.step_seconds
    # A log with no clock borrows that of its event files.
    step_seconds = step_seconds or next(filter(None, map(_clocked_step_seconds, run.logs)), None)
    if not epoch_seconds and step_seconds and progress.epoch_steps:
        epoch_seconds = step_seconds * progress.epoch_steps
    pause = _longest_pause(run, step_seconds, epoch_seconds)
    if delay := (tensorboard.TRAINER if run.main.of_events else run.trainer).write_delay:
        pause = None if pause is None and run.main.of_events else max(pause or 0, delay)
    return Pace(step_seconds, _seconds_left(run, step_seconds, epoch_seconds), pause)


def _seconds_left(run: Run, step_seconds: float | None, epoch_seconds: float | None) -> float | None:
    progress, step = run.progress, run.step or 0
    if progress.last_step is not None and step_seconds:
        return max(0, progress.last_step - step) * step_seconds
    last_epoch = progress.last_epoch
    if last_epoch is None and run.settings.epochs:
        last_epoch = run.settings.epochs - 1
    if last_epoch is None or progress.epoch is None or not epoch_seconds:
        return None
    done = 0.0
    if progress.epoch_steps and progress.epoch_first_step is not None:
        done = min(1.0, max(0.0, (step - progress.epoch_first_step) / progress.epoch_steps))
    return max(0.0, last_epoch + 1 - progress.epoch - done) * epoch_seconds


def _epoch_seconds(run: Run) -> float | None:
    """From one epoch's start to the next, so evaluation is in it. The median sheds a suspend or a clock change."""
    epochs = run.main.epochs_of(len(run.main.launches) - 1)[-_RECENT_EPOCHS - 1 :]
    durations = [
        (later.time - earlier.time) / (later.number - earlier.number)
        for earlier, later in pairwise(epochs)
        if later.number > earlier.number and later.time > earlier.time
    ]
    return float(bottleneck.median(durations)) if durations else None


def _recent_rows(log: Log, count: int) -> slice:
    rows = log.rows("train", len(log.launches) - 1)[-count:] if log.launches else range(0)
    return slice(rows.start, rows.stop)


def _clocked_step_seconds(log: Log) -> float | None:
    table, rows = log.tables["train"], _recent_rows(log, _RECENT_RECORDS)
    steps, times = table.steps[rows], table.times[rows]
    if len(steps) > 1 and steps[-1] > steps[0] and times[-1] > times[0]:
        return float((times[-1] - times[0]) / (steps[-1] - steps[0]))
    return None


def recent_seconds(run: Run, role: Role) -> float | None:
    """The typical recent value of a timing."""
    series = run.first(role)
    if series is None:
        return None
    value = float(bottleneck.median(series.values[series.last_rows(_RECENT_RECORDS)]))
    return value if math.isfinite(value) else None


def _printed_step_seconds(run: Run) -> float | None:
    computing = recent_seconds(run, Role.STEP_TIME)
    return computing + (recent_seconds(run, Role.LOADER_TIME) or 0) if computing else None


def _longest_pause(run: Run, step_seconds: float | None, epoch_seconds: float | None) -> float | None:
    table, rows = run.main.tables["train"], _recent_rows(run.main, _RECORDS_FOR_PAUSES)
    gaps = np.diff(table.times[rows])
    gaps = np.sort(gaps[np.isfinite(gaps)])
    if len(gaps):
        # A pause that is normal comes back; with enough epochs to tell, the two longest may be accidents.
        repeats = len(run.main.epochs_of(len(run.main.launches) - 1)) >= _EPOCHS_TO_KNOW_PAUSES
        return float(gaps[-3:][0] if repeats else gaps[-1])
    if rows.stop - rows.start < 2 or not step_seconds:
        return epoch_seconds
    between_records = float(np.diff(table.steps[rows]).max()) * step_seconds
    computing = (_printed_step_seconds(run) or step_seconds) * (run.progress.epoch_steps or 0)
    return between_records + max(0.0, (epoch_seconds or 0) - computing)

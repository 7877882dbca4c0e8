"""The learning rate that a run's config plans, by step."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from ttslog.events import Floats, Ints
from ttslog.roles import Role
from ttslog.trainer import Schedule
from ttswatch.run.run import Run

_COMPARED_RECORDS = 50
_TOLERANCE = 0.1  # of the rate
_MOST_ACCUMULATED = 64  # batches to one update

Formula = Callable[[Floats], Floats]


class Plan(NamedTuple):
    """The scheduler is stepped once in `period` steps, counting from `origin`."""

    formula: Formula
    origin: int
    period: int
    first_step: int  # of this launch
    last_step: int | None  # where the run will end
    followed: bool = True  # the logged rate agrees with it

    def rates(self, steps: Ints) -> Floats:
        with np.errstate(all="ignore"):
            return self.formula((np.maximum(steps - self.origin, 0) // self.period).astype(np.float64))


def plan_of(run: Run) -> Plan | None:
    """None without a config, or for a scheduler whose future cannot be known."""
    schedule, series = run.settings.schedule, run.first(Role.LEARNING_RATE)
    formula = schedule and _formula(schedule)
    if schedule is None or formula is None or series is None:
        return None
    launch = series.log.rows(series.split, len(series.log.launches) - 1)
    rows = series.last_rows(_COMPARED_RECORDS, launch.start, launch.stop)
    if not len(rows):
        return None
    steps, logged, first = series.steps[rows], series.values[rows], int(series.steps[launch.start])
    plans = [Plan(formula, *clock, first, _last_step(run)) for clock in _clocks(run, schedule, first)]
    fitting = next((plan for plan in plans if _agrees(plan, steps, logged)), None)
    return fitting or next((plan._replace(followed=False) for plan in plans), None)


def _clocks(run: Run, schedule: Schedule, first_step: int) -> Iterator[tuple[int, int]]:
    """A resume may or may not reset the scheduler, and batches may be accumulated: only the logged rate tells."""
    epoch_zero = _start_of_epoch(run, 0)
    origins = list(dict.fromkeys(origin for origin in (epoch_zero, 0, first_step) if origin is not None))
    if schedule.per_epoch is not False and run.progress.epoch_steps:
        yield from ((origin, run.progress.epoch_steps) for origin in origins)
    if not schedule.per_epoch:
        yield from ((origin, period) for period in range(1, _MOST_ACCUMULATED + 1) for origin in origins)


def _agrees(plan: Plan, steps: Ints, logged: Floats) -> bool:
    """Trainers differ on whether they print the rate before or after they step the scheduler."""
    near = np.stack([plan.rates(steps + shift * plan.period) for shift in (-1, 0, 1)])
    within = (logged >= near.min(axis=0) * (1 - _TOLERANCE)) & (logged <= near.max(axis=0) * (1 + _TOLERANCE))
    return bool(within[-1] and within.mean() >= 0.5)


def _start_of_epoch(run: Run, epoch: int) -> int | None:
    progress = run.progress
    if progress.epoch is None or progress.epoch_first_step is None or not progress.epoch_steps:
        return None
    return progress.epoch_first_step + (epoch - progress.epoch) * progress.epoch_steps


def _last_step(run: Run) -> int | None:
    if run.progress.last_step is not None:
        return run.progress.last_step
    epochs = run.settings.epochs if run.progress.last_epoch is None else run.progress.last_epoch + 1
    return _start_of_epoch(run, epochs) if epochs else None


def _formula(schedule: Schedule) -> Formula | None:
    """Of the number of times that the scheduler has been stepped."""
    try:
        base = float(schedule.base or 0)
        match schedule.name, dict(schedule.parameters):
            case "NoamLR", {"warmup_steps": length} if base > 0 and (warmup := float(length)) > 0:
                return lambda count: base * np.minimum((count + 1) / warmup, np.sqrt(warmup / (count + 1)))
            case "ExponentialLR", {"gamma": factor} if base > 0:
                return _decay(base, float(factor), lambda count: count)
            case "StepLR", {"step_size": length, **rest} if base > 0 and (every := float(length)) > 0:
                return _decay(base, float(rest.get("gamma", 0.1)), lambda count: count // every)
            case "MultiStepLR", {"milestones": list(listed), **rest} if base > 0:
                milestones = sorted(map(float, listed))
                gamma = float(rest.get("gamma", 0.1))
                return _decay(base, gamma, lambda count: np.searchsorted(milestones, count, "right").astype(float))
            case "StepwiseGradualLR", {"gradual_learning_rates": [_, *_] as stages}:
                starts, rates = np.array(sorted((float(start), float(rate)) for start, rate in stages)).T
                return lambda count: rates[np.maximum(np.searchsorted(starts, count, "right") - 1, 0)]
    except (TypeError, ValueError, OverflowError):
        return None
    return None


def _decay(base: float, gamma: float, times: Formula) -> Formula:
    return lambda count: base * np.power(gamma, times(count))

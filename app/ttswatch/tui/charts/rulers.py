"""What the x axis measures. Records stay indexed by step, and a ruler converts."""

from typing import NamedTuple

import numpy as np

from ttslog.events import Floats, Ints, Split
from ttswatch.run.log import Log
from ttswatch.tui.charts.axes import Axis, round_up, step_labels

MEASURES = ("step", "epoch", "time")
_FAR = 1e12  # steps
_TIME_UNITS = (("d", 86400), ("h", 3600), ("m", 60), ("s", 1))
_ROUND_SECONDS = (1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 10800, 21600, 43200)


class Ruler(NamedTuple):
    """Straight between its knots, which rise in both step and place."""

    measure: str
    steps: Floats
    places: Floats

    def place(self, step: float) -> float:
        return float(np.interp(step, self.steps, self.places))

    def steps_at(self, places: Floats) -> Floats:
        """Rounded, so that a record's own place gives its step again."""
        steps: Floats = np.round(np.interp(places, self.places, self.steps), 3)
        return steps

    def step_at(self, place: float) -> int:
        return round(float(self.steps_at(np.array([place]))[0]))

    def starting_at(self, step: int) -> "Ruler":
        return self._replace(places=self.places - self.place(step))


STEPS = Ruler("step", np.array([-_FAR, 0, _FAR]), np.array([-_FAR, 0, _FAR]))


def ruler_of(log: Log, measure: str) -> Ruler | None:
    """None if the log has no epochs, or no clock. Both count on through a resume, without the time between."""
    if measure == "step":
        return STEPS
    split: Split = "train" if len(log.tables["train"]) else "eval"
    table = log.tables[split]
    steps, places, reached = [], [], 0.0
    for launch, cutoff in enumerate(log.cutoffs()):
        rows = log.rows(split, launch)
        kept = slice(rows.start, rows.start + int(np.searchsorted(table.steps[rows.start : rows.stop], cutoff)))
        knots, counts = _knots(log, launch, measure, table.steps[kept], table.positions[kept], table.times[kept])
        if len(knots):
            as_logged = measure == "epoch" and counts[0] >= reached
            steps.append(knots)
            places.append(counts if as_logged else counts - counts[0] + reached)
            reached = places[-1][-1] + (measure == "epoch")
    return _through(measure, np.concatenate(steps), np.concatenate(places)) if steps else None


def _knots(log: Log, launch: int, measure: str, steps: Ints, positions: Ints, times: Floats) -> tuple[Ints, Floats]:
    if measure == "time" and (timed := np.isfinite(times)).any():
        return steps[timed], times[timed]
    epochs = log.epochs_of(launch)
    rows = np.searchsorted(positions, [epoch.position for epoch in epochs])
    counts = np.array([epoch.number if measure == "epoch" else epoch.time for epoch in epochs], float)
    usable = (np.diff(rows, append=len(steps)) > 0) & np.isfinite(counts)  # those that hold a record
    return steps[rows[usable]], counts[usable]


def _through(measure: str, steps: Ints, places: Floats) -> Ruler | None:
    """Knots that do not advance, as after a clock change, are dropped. Beyond the ends it goes on at the mean rate."""
    rising = np.ones(len(steps), bool)
    for values in (steps, places):
        rising[1:] &= values[1:] > np.maximum.accumulate(values)[:-1]
    steps, places = steps[rising], places[rising]
    if len(steps) < 2:
        return None
    reach = _FAR * (places[-1] - places[0]) / (steps[-1] - steps[0])
    return Ruler(
        measure,
        np.concatenate([[steps[0] - _FAR], steps, [steps[-1] + _FAR]]),
        np.concatenate([[places[0] - reach], places, [places[-1] + reach]]),
    )


def ticks_of(measure: str, axis: Axis, most: int) -> list[tuple[float, str]]:
    if measure == "time":
        wanted = (axis.high - axis.low) / most
        unit = next((unit for unit in _ROUND_SECONDS if unit >= wanted), None) or 86400 * round_up(
            max(1, wanted / 86400)
        )
        return [(tick, clock_label(tick)) for tick in axis.multiples(unit) if tick >= 0]
    ticks = [tick for tick in axis.ticks(most) if tick >= 0]
    if measure == "epoch":
        return [(tick, f"ep {tick:.8g}") for tick in ticks]
    ticks = [tick for tick in ticks if tick == int(tick)]
    return list(zip(ticks, step_labels(ticks), strict=True))


def clock_label(seconds: float) -> str:
    """Exact, as ticks must be when zoomed in: `2d3h`, `1h30m5s`."""
    left, parts = max(0, round(seconds)), []
    for suffix, size in _TIME_UNITS:
        count, left = divmod(left, size)
        parts.append(f"{count}{suffix}" * bool(count))
    return "".join(parts) or "0s"


def place_label(measure: str, place: float) -> str:
    if measure == "time":
        return f"{clock_label(place)} in"
    return f"step {place:,.0f}" if measure == "step" else f"epoch {int(place * 10 + 1e-6) / 10:g}"

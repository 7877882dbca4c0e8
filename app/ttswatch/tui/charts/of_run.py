"""The charts of one run. Those of the first screen are chosen by role."""

import math
from dataclasses import replace
from functools import cached_property

import numpy as np
from rich.segment import Segment

from ttslog.events import SPLITS, Split, Topic
from ttslog.roles import Role
from ttswatch.monitor.snapshot import Snapshot
from ttswatch.output.panels import marks
from ttswatch.run.pace import recent_seconds
from ttswatch.run.phrases import number
from ttswatch.run.schedule import Plan, plan_of
from ttswatch.run.series import Series, Track
from ttswatch.tui import palette
from ttswatch.tui.charts.catalogue import Catalogue, extent_of, metric_names, step_range
from ttswatch.tui.charts.chart import Chart, Curve, Look, Mark
from ttswatch.tui.charts.rulers import STEPS, Ruler, place_label, ruler_of
from ttswatch.tui.lines import Line, span

_MARKS = {
    "checkpoint": Mark.CHECKPOINT,
    "restart": Mark.RESTART,
    "best model": Mark.BEST,
    "warning": Mark.WARNING,
    "critical": Mark.CRITICAL,
}
_SIDE_ROLES = (Role.LOSS, Role.DISCRIMINATOR, Role.ADVERSARIAL)
_FROM_ZERO = (Role.LEARNING_RATE, Role.GRAD_NORM, Role.STEP_TIME, Role.LOADER_TIME, Role.LOSS_SCALE)
_STEPWISE = (Role.LEARNING_RATE, Role.LOSS_SCALE)
_PLANNED_POINTS = 1000
_OPEN_ENDED = 10  # times the steps so far, for a run that does not say where it ends


class RunCharts(Catalogue):
    ruler: Ruler

    def __init__(self, snapshot: Snapshot, measure: str) -> None:
        super().__init__()
        self._snapshot = snapshot
        self._run = snapshot.state.run
        self.ruler = ruler_of(self._run.main, measure) or STEPS
        self.measure = self.ruler.measure
        self.keys = metric_names(self._run)
        self.extent = extent_of(self._run, self.ruler)

    def describe(self, place: float) -> str:
        step = place_label("step", self.ruler.step_at(place))
        return step if self.measure == "step" else f"{step} · {place_label(self.measure, place)}"

    @cached_property
    def headline(self) -> Chart:
        if self._run.model.headline not in self.keys:
            return _absent("loss", absence="no loss has been logged yet")
        return self.chart(self._run.model.headline)

    def other_losses(self) -> list[str]:
        split: Split = "train" if self._run.losses("train") else "eval"
        names = [series.name for role in _SIDE_ROLES for series in self._run.with_role(role, split)]
        return [name for name in names if name != self._run.model.headline]

    @cached_property
    def learning_rate(self) -> Chart:
        return self._first_with(Role.LEARNING_RATE, "learning rate", "lr")

    @cached_property
    def gradient_norm(self) -> Chart:
        return self._first_with(Role.GRAD_NORM, "grad norm", "grad")

    @cached_property
    def timing(self) -> Chart:
        computing, waiting = self._run.first(Role.STEP_TIME), self._run.first(Role.LOADER_TIME)
        if computing is None:
            return _absent("step time")
        derived = "derived" in computing.name
        value = span(f" {'~' * derived}{number(computing.last, 2)} s")
        titles = [[*_name(name), value] for name in ("step time" + " (derived)" * derived, "step time", "time")]
        curves = [Curve(computing.track, Look.SMOOTHED, ruler=self.ruler)]
        busy, idle = recent_seconds(self._run, Role.STEP_TIME), recent_seconds(self._run, Role.LOADER_TIME)
        if waiting and busy is not None and idle is not None and busy + idle > 0:
            share = [span("  loader ", palette.SECOND_LINE), span(f"{idle / (busy + idle):.0%}")]
            titles = [*([*title, *share] for title in titles), *titles]
            curves.append(Curve(waiting.track, Look.SECOND, "loader", palette.SECOND_LINE, self.ruler, True))
        return Chart(computing.name, "step time", titles, curves, from_zero=True)

    @cached_property
    def plan(self) -> Plan | None:
        return plan_of(self._run)

    def _make(self, key: str) -> Chart:
        train, evaluated = (self._run.metrics[split].get(key) for split in SPLITS)
        if (series := train or evaluated) is None:
            return _absent(key)
        full, short, curves = _name(key), _name(key), []
        if train:
            label = "  train " if evaluated or key == self._run.model.headline else " "
            full += [span(label, palette.LINE), _value(train)]
            short += [span(" "), _value(train, 3)]
            look = Look.RAW if train.role in _STEPWISE else Look.SMOOTHED
            curves.append(Curve(train.track, look, "train", ruler=self.ruler))
        if evaluated:
            full += [span("  eval ", palette.SECOND_LINE), _value(evaluated)]
            short += [span(" eval ", palette.SECOND_LINE), _value(evaluated, 3)]
            curves.append(Curve(evaluated.track, Look.SECOND, "eval", palette.SECOND_LINE, self.ruler))
        marked = self._marks() if key == self._run.model.headline else None
        chart = Chart(
            key, key, [full, short, short[:3]], curves, marked, series.role in _STEPWISE, series.role in _FROM_ZERO
        )
        return (
            self._with_plan(chart, self.plan) if series is self._run.first(Role.LEARNING_RATE) and self.plan else chart
        )

    def _first_with(self, role: Role, *names: str) -> Chart:
        """Under a familiar name. With several optimizers it is the first's, and the title says which."""
        series = self._run.first(role)
        if series is None:
            return _absent(*names)
        if len(self._run.with_role(role, series.split)) > 1:
            names = (series.name, *names)
        titles = [[*_name(name), span(" "), _value(series, 3)] for name in names]
        chart = self.chart(series.name)
        if role is Role.LEARNING_RATE and self.plan:
            titles = _with_outlook(titles, self.plan)
        own = [replace(curve, name="") if curve.look is not Look.PLANNED else curve for curve in chart.curves]
        return replace(chart, name=names[-1] if len(names) > 2 else names[0], titles=titles, curves=own)

    def _with_plan(self, chart: Chart, plan: Plan) -> Chart:
        """A small chart looks as far ahead as the run has come, so that what was logged stays readable."""
        first, last = step_range(self._run)
        far = max(last, plan.last_step or last + _OPEN_ENDED * (last - first))
        near = last if self._snapshot.state.status.ended else min(far, 2 * last - first)
        samples = [np.linspace(plan.first_step, end, _PLANNED_POINTS) for end in (near * 1.05, far)]
        steps = np.sort(np.minimum(np.concatenate(samples), far)).astype(np.int64)
        planned = Curve(Track.of(steps, plan.rates(steps)), Look.PLANNED, "plan", palette.PLANNED, self.ruler)
        ahead = self.ruler.place(near), self.ruler.place(far)
        return replace(
            chart, titles=_with_outlook(list(chart.titles), plan), curves=[*chart.curves, planned], ahead=ahead
        )

    def _marks(self) -> dict[Mark, list[int]]:
        marked = {_MARKS[kind]: steps for kind, steps in marks(self._snapshot).items()}
        marked[Mark.SPIKE] = [step for alert in self._snapshot.alerts for step in alert.marks]
        return {mark: marked[mark] for mark in Mark}


def _with_outlook(titles: list[Line], plan: Plan) -> list[Line]:
    if not plan.followed:
        return [*([*title, span("  off plan", palette.WARNING)] for title in titles), *titles]
    if plan.last_step is None:
        return titles
    final = number(float(plan.rates(np.array([plan.last_step - 1]))[0]), 2)
    outlooks = (f"  plan {final} at the last step, {plan.last_step:,}", f"  ends at {final}")
    return [*([*titles[0], span(outlook, palette.PLANNED)] for outlook in outlooks), *titles]


def _absent(*names: str, absence: str = Chart.absence) -> Chart:
    return Chart(names[0], names[0], [_name(name) for name in names], absence=absence)


def _name(name: str) -> Line:
    return [span(name, palette.STRONG)]


def _value(series: Series, digits: int = 4) -> Segment:
    if not series.last and series.role is Role.LEARNING_RATE and (rounded := series.log.notes[Topic.RATE_ROUNDED]):
        return span(f"<{number(rounded[-1].numbers[0] / 2)}")
    return span(number(series.last, digits), palette.PLAIN if math.isfinite(series.last) else palette.BAD)

"""The charts of the first screen, chosen by role."""

import math
from functools import cached_property

from rich.segment import Segment

from ttslog.events import SPLITS, Split
from ttslog.roles import Role
from ttswatch.alerts.alert import Severity
from ttswatch.monitor.snapshot import Snapshot
from ttswatch.run.pace import recent_seconds
from ttswatch.run.phrases import number
from ttswatch.run.series import Series
from ttswatch.tui import palette
from ttswatch.tui.charts.axes import Axis, step_axis
from ttswatch.tui.charts.chart import Chart, Curve, Look, Mark
from ttswatch.tui.lines import Line, span

_MOST_CHECKPOINTS = 12
_SIDE_ROLES = (Role.LOSS, Role.DISCRIMINATOR, Role.ADVERSARIAL)


class RunCharts:
    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot
        self._run = snapshot.state.run

    @cached_property
    def steps(self) -> Axis:
        """Shared by every chart, so that what lies above each other happened together."""
        shown = [self._run.headline(split) for split in SPLITS] + [self._run.first(Role.LEARNING_RATE)]
        ends = [int(end) for series in shown if series and len(steps := series.history()[0]) for end in steps[[0, -1]]]
        ends.append(self._run.step or 0)
        return step_axis(min(ends), max(ends))

    def headline(self) -> Chart:
        if self._run.model.headline is None:
            return Chart([_name("loss")], [], self.steps, absence="no loss has been logged yet")
        return self.loss(self._run.model.headline)._replace(marks=self._marks())

    def other_losses(self) -> list[str]:
        split: Split = "train" if self._run.losses("train") else "eval"
        names = [series.name for role in _SIDE_ROLES for series in self._run.with_role(role, split)]
        return [name for name in names if name != self._run.model.headline]

    def loss(self, name: str) -> Chart:
        train, evaluated = (self._run.metrics[split].get(name) for split in SPLITS)
        full, short, curves = _name(name), _name(name), []
        if train:
            full += [span("  train ", palette.LINE), _value(train)]
            short += [span(" "), _value(train, 3)]
            curves.append(Curve(*train.history(), Look.SMOOTHED))
        if evaluated:
            full += [span("  eval ", palette.SECOND_LINE), _value(evaluated)]
            short += [span(" eval ", palette.SECOND_LINE), _value(evaluated, 3)]
            curves.append(Curve(*evaluated.history(), Look.SECOND, "eval"))
        return Chart([full, short, short[:3]], curves, self.steps)

    def learning_rate(self) -> Chart:
        return self._single(Role.LEARNING_RATE, ("learning rate", "lr"), Look.RAW)._replace(whole=True)

    def gradient_norm(self) -> Chart:
        return self._single(Role.GRAD_NORM, ("grad norm", "grad"), Look.SMOOTHED)

    def timing(self) -> Chart:
        computing, waiting = self._run.first(Role.STEP_TIME), self._run.first(Role.LOADER_TIME)
        if computing is None:
            return Chart([_name("step time")], [], self.steps)
        derived = "derived" in computing.name
        value = span(f" {'~' * derived}{number(computing.last, 2)} s")
        titles = [[*_name(name), value] for name in ("step time" + " (derived)" * derived, "step time", "time")]
        curves = [Curve(*computing.history(), Look.SMOOTHED)]
        busy, idle = recent_seconds(self._run, Role.STEP_TIME), recent_seconds(self._run, Role.LOADER_TIME)
        if waiting and busy is not None and idle is not None and busy + idle > 0:
            share = [span("  loader ", palette.SECOND_LINE), span(f"{idle / (busy + idle):.0%}")]
            titles = [*([*title, *share] for title in titles), *titles]
            curves.append(Curve(*waiting.history(), Look.SECOND, "loader", means_only=True))
        return Chart(titles, curves, self.steps, from_zero=True)

    def _single(self, role: Role, names: tuple[str, ...], look: Look) -> Chart:
        """With several optimizers, the first's; the title says which."""
        series = self._run.first(role)
        if series is None:
            return Chart([_name(name) for name in names], [], self.steps)
        if len(self._run.with_role(role, series.split)) > 1:
            names = (series.name, *names)
        titles = [[*_name(name), span(" "), _value(series, 3)] for name in names]
        return Chart(titles, [Curve(*series.history(), look)], self.steps, from_zero=True)

    def _marks(self) -> dict[Mark, list[int]]:
        log, alerts = self._run.main, self._snapshot.alerts
        saved = [each for each in self._snapshot.state.checkpoints if not each.abandoned]
        periodic = [each.step for each in saved if not each.saved_as_best and each.exists is not False]
        cutoffs = log.cutoffs()
        onsets = [
            (each.severity, each.step) for each in alerts if each.step is not None and each.step < cutoffs[each.launch]
        ]
        return {
            Mark.CHECKPOINT: periodic[-_MOST_CHECKPOINTS:],
            Mark.SPIKE: [step for alert in alerts for step in alert.marks],
            Mark.RESTART: [int(cutoff) for cutoff in cutoffs if math.isfinite(cutoff)],
            Mark.BEST: [each.step for each in saved if each.best],
            Mark.WARNING: [step for severity, step in onsets if severity is Severity.WARNING],
            Mark.CRITICAL: [step for severity, step in onsets if severity is Severity.CRITICAL],
        }


def _name(name: str) -> Line:
    return [span(name, palette.STRONG)]


def _value(series: Series, digits: int = 4) -> Segment:
    return span(number(series.last, digits), palette.PLAIN if math.isfinite(series.last) else palette.BAD)

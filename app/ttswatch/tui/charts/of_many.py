"""Several runs overlaid: one chart for each metric and split that any of them has."""

from collections.abc import Sequence
from typing import NamedTuple

from rich.style import Style

from ttslog.events import Split
from ttslog.roles import Role
from ttswatch.run.phrases import number
from ttswatch.run.run import Run
from ttswatch.tui import palette
from ttswatch.tui.charts.catalogue import Catalogue, extent_of, metric_names, step_range
from ttswatch.tui.charts.chart import Chart, Curve, Look
from ttswatch.tui.charts.rulers import STEPS, place_label, ruler_of
from ttswatch.tui.charts.view import Extent
from ttswatch.tui.lines import span

_EVAL_FIRST: tuple[Split, ...] = ("eval", "train")


class Contender(NamedTuple):
    letter: str
    style: Style
    run: Run


class OverlaidCharts(Catalogue):
    def __init__(self, contenders: Sequence[Contender], measure: str, from_own_start: bool) -> None:
        super().__init__()
        self._contenders = [each for each in contenders if each.run.step is not None]
        self._from_own_start = from_own_start
        runs = [each.run for each in self._contenders]
        rulers = [ruler_of(run.main, measure) for run in runs]
        self.measure = measure if all(rulers) else "step"
        self._rulers = [ruler if ruler and all(rulers) else STEPS for ruler in rulers]
        if from_own_start:
            self._rulers = [each.starting_at(step_range(run)[0]) for each, run in zip(self._rulers, runs, strict=True)]
        firsts, lasts, records = zip(*map(extent_of, runs, self._rulers), strict=True) if runs else ([0], [0], [0])
        self.extent = Extent(min(firsts), max(lasts), sum(records))
        found = [
            (name, split)
            for run in runs
            for name in metric_names(run)
            for split in _EVAL_FIRST
            if name in run.metrics[split]
        ]
        headlines = {run.model.headline for run in runs}
        found.sort(key=lambda metric: (metric[0] not in headlines, -found.count(metric)))
        self._metrics = {f"{'eval ' * (split == 'eval')}{name}": (name, split) for name, split in found}
        self.keys = list(self._metrics)

    def describe(self, place: float) -> str:
        return place_label(self.measure, place) + " since each start" * self._from_own_start

    def _make(self, key: str) -> Chart:
        (name, split), curves, stepwise = self._metrics[key], [], False
        title, short = [span(key, palette.STRONG)], [span(key, palette.STRONG)]
        for (letter, style, run), ruler in zip(self._contenders, self._rulers, strict=True):
            if series := run.metrics[split].get(name):
                stepwise = series.role is Role.LEARNING_RATE
                curves.append(Curve(series.track, Look.COMPARED, letter, style, ruler))
                title += [span(f"  {letter} ", style), span(number(series.last))]
                short += [span(f" {letter} ", style), span(number(series.last, 3))]
        return Chart(key, key, [title, short, title[:1]], curves, whole=stepwise)

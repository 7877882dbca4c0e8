"""What a screen of charts draws on."""

from abc import ABC, abstractmethod
from collections.abc import Callable

import numpy as np

from ttslog.events import SPLITS
from ttslog.roles import Role
from ttswatch.run.run import Run
from ttswatch.tui.charts.chart import Chart
from ttswatch.tui.charts.rulers import Ruler
from ttswatch.tui.charts.view import Extent


class Catalogue(ABC):
    """Each chart is made once, since a canvas knows its last drawing by the chart's identity."""

    keys: list[str]
    extent: Extent
    ruler: Ruler | None = None  # where all curves share one
    measure: str  # what x is, which is the step where the log lacks what was asked for

    def __init__(self) -> None:
        self._made: dict[str, Chart] = {}

    def chart(self, key: str) -> Chart:
        if key not in self._made:
            self._made[key] = self._make(key)
        return self._made[key]

    def converter(self, other: "Catalogue") -> Callable[[float], float] | None:
        """From places here to places there. Several runs have no one such way."""
        here, there = self.ruler, other.ruler
        if here is None or there is None:
            return None
        return lambda place: there.place(float(here.steps_at(np.array([place]))[0]))

    @abstractmethod
    def _make(self, key: str) -> Chart: ...

    @abstractmethod
    def describe(self, place: float) -> str:
        """A place on the x axis, in words."""


def metric_names(run: Run) -> list[str]:
    """The headline first, then by role."""
    roles = {name: series.role for split in SPLITS for name, series in run.metrics[split].items()}
    order = list(Role)
    return sorted(roles, key=lambda name: (name != run.model.headline, order.index(roles[name])))


def step_range(run: Run) -> tuple[int, int]:
    shown = [*(run.headline(split) for split in SPLITS), run.first(Role.LEARNING_RATE)]
    if not any(shown):
        shown = [next(iter(run.metrics[split].values()), None) for split in SPLITS]
    ends = [end for series in shown if series for end in series.track.ends()]
    ends.append(run.step or 0)
    return min(ends), max(ends)


def extent_of(run: Run, ruler: Ruler) -> Extent:
    first, last = map(ruler.place, step_range(run))
    return Extent(max(0.0, first), max(0.0, last), run.records("train") or run.records("eval"))

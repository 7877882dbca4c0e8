"""What one chart shows, apart from how large it is."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum
from functools import cached_property
from typing import NamedTuple

from rich.style import Style

from ttslog.events import Floats, Ints
from ttswatch.run.series import Track
from ttswatch.tui import palette
from ttswatch.tui.charts.axes import Axis
from ttswatch.tui.charts.rulers import STEPS, Ruler
from ttswatch.tui.lines import Line


class Look(Enum):
    SMOOTHED = "the raw values as a band, under their mean"
    RAW = "the values as they are"
    SECOND = "a line with its name on it, such as eval beside train"
    PLANNED = "a dotted line of what is not logged but expected"
    COMPARED = "one run's mean among others, with nothing of its band but the spikes"


@dataclass(frozen=True, eq=False)
class Curve:
    track: Track
    look: Look
    name: str = ""
    style: Style = palette.LINE
    ruler: Ruler = STEPS
    means_only: bool = False  # for a curve whose peaks are routine, and would dwarf the other

    @cached_property
    def _points(self) -> tuple[Ints, Floats]:
        return self.track.points()

    @property
    def steps(self) -> Ints:
        return self._points[0]

    @property
    def values(self) -> Floats:
        return self._points[1]


class Mark(Enum):
    """In rising order of importance, where two fall on one cell."""

    CHECKPOINT = ("◆", "saved", palette.QUIET)
    SPIKE = ("^", "spike", palette.WARNING)
    RESTART = ("R", "restart", palette.KEY)
    BEST = ("★", "best", palette.GOOD)
    WARNING = ("?", "warning", palette.WARNING)
    CRITICAL = ("!", "alert", palette.BAD)


@dataclass(frozen=True, eq=False)
class Chart:
    key: str  # the metric's name, by which it is pinned, focused and given a log axis
    name: str
    titles: Sequence[Line]  # from the longest to the shortest
    curves: Sequence[Curve] = ()
    marks: dict[Mark, list[int]] | None = None  # by step, on the first curve's ruler
    whole: bool = False  # show every value, where the default is to fit the bulk
    from_zero: bool = False
    ahead: tuple[float, float] | None = None  # how far x reaches when the chart is small, and when maximised
    absence: str = "not in this log"


class Framing(NamedTuple):
    """How the user looks at a chart."""

    x: Axis
    smoothing: int = 3
    logarithmic: bool = False
    whole: bool = False
    zoomed: bool = False

"""How the user looks at the charts: the stretch in view, the cursor, the axes and the smoothing."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

from ttswatch.tui.charts.axes import Axis, step_axis
from ttswatch.tui.charts.chart import Chart, Framing

_HEADROOM = 10  # a window that follows the newest records moves a tenth of itself at a time
_FEWEST_RECORDS = 8


class Extent(NamedTuple):
    """Where on the x axis there are records."""

    first: float
    last: float
    records: int

    @property
    def axis(self) -> Axis:
        return step_axis(self.first, self.last)

    @property
    def width(self) -> float:
        return self.axis.high - self.axis.low

    @property
    def narrowest(self) -> float:
        return (self.last - self.first or self.width) * _FEWEST_RECORDS / max(1, self.records)


@dataclass
class View:
    measure: str = "step"
    smoothing: int = 3
    logarithmic: set[str] = field(default_factory=set)
    whole: set[str] = field(default_factory=set)
    width: float | None = None  # None shows the whole run
    start: float | None = None  # None keeps the newest records in view
    cursor: float | None = None

    @property
    def exploring(self) -> bool:
        return self.width is not None or self.cursor is not None

    def follow(self) -> None:
        self.width = self.start = self.cursor = None

    def remeasure(self, measure: str, extent: Extent, convert: Callable[[float], float] | None) -> None:
        """The same records stay in view, if there is a way to `convert` their places."""
        self.measure, window = measure, self.window(extent)
        if convert is None:
            self.follow()
            return
        low, high = map(convert, window)
        self.width = None if self.width is None else high - low
        self.start = None if self.start is None else low
        self.cursor = None if self.cursor is None else convert(self.cursor)

    def window(self, extent: Extent) -> Axis:
        if self.width is None or self.width >= extent.width:
            return extent.axis
        unit = self.width / _HEADROOM
        newest = (extent.last // unit + 1) * unit - self.width
        start = max(extent.axis.low, newest if self.start is None else min(self.start, newest))
        return Axis(start, start + self.width)

    def framing(self, chart: Chart, extent: Extent, maximised: bool) -> Framing:
        x = self.window(extent)
        if chart.ahead and self.width is None:
            x = step_axis(extent.first, max(extent.last, chart.ahead[maximised]))
        return Framing(x, self.smoothing, chart.key in self.logarithmic, chart.key in self.whole, bool(self.width))

    def zoom(self, factor: float, extent: Extent, around: float | None = None) -> None:
        """What is at `around`, or else at the cursor, stays in its column. With neither, the newest records stay."""
        old = self.window(extent)
        width = max((old.high - old.low) / factor, extent.narrowest)
        if width >= extent.width * 0.999:
            self.width = self.start = None
            return
        if around is None and self.cursor is not None and old.low <= self.cursor <= old.high:
            around = self.cursor
        if around is None and self.start is not None:
            around = (old.low + old.high) / 2
        self.width = width
        if around is not None:
            self.start = around - width * max(0.05, min(old.share(around), 0.95))

    def pan(self, share: float, extent: Extent) -> None:
        """Panning onto the newest records follows them again."""
        if self.width is not None:
            self.start = self.window(extent).low + share * self.width
            if share > 0 and self.start + self.width > extent.last and self.cursor is None:
                self.start = None

    def put_cursor(self, place: float, extent: Extent) -> None:
        """The window holds still under a cursor, and moves only to keep it in view."""
        self.cursor, window = place, self.window(extent)
        if self.width is not None:
            self.start = window.low if window.low <= place <= window.high else place - self.width / 2

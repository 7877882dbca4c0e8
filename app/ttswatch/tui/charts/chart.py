"""What one chart shows, apart from how large it is."""

from collections.abc import Sequence
from enum import Enum
from typing import NamedTuple

from ttslog.events import Floats, Ints
from ttswatch.tui import palette
from ttswatch.tui.charts.axes import Axis
from ttswatch.tui.lines import Line


class Look(Enum):
    SMOOTHED = "the raw values as a band, under their mean"
    RAW = "the values as they are"
    SECOND = "a line with its name on it, such as eval beside train"


class Curve(NamedTuple):
    steps: Ints
    values: Floats
    look: Look
    name: str = ""
    means_only: bool = False  # for a curve whose peaks are routine, and would dwarf the other


class Mark(Enum):
    """In rising order of importance, where two fall on one cell."""

    CHECKPOINT = ("◆", "saved", palette.QUIET)
    SPIKE = ("^", "spike", palette.WARNING)
    RESTART = ("R", "restart", palette.KEY)
    BEST = ("★", "best", palette.GOOD)
    WARNING = ("?", "warning", palette.WARNING)
    CRITICAL = ("!", "alert", palette.BAD)


class Chart(NamedTuple):
    titles: Sequence[Line]  # from the longest to the shortest
    curves: Sequence[Curve]
    steps: Axis
    marks: dict[Mark, list[int]] | None = None
    whole: bool = False  # show every value, where the default is to fit the bulk
    from_zero: bool = False
    absence: str = "not in this log"

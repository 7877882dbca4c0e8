"""One incident of one kind."""

from dataclasses import dataclass
from enum import IntEnum


class Severity(IntEnum):
    INFO = 1
    WARNING = 2
    CRITICAL = 3

    @property
    def label(self) -> str:
        return self.name.lower()


NUMERIC_KINDS = frozenset({"nan", "divergence", "amp-collapse"})
ENDING_KINDS = frozenset({"crash", "failed-start", "stopped", "finished"})


@dataclass(frozen=True)
class Alert:
    kind: str
    severity: Severity  # its peak
    current: Severity | None  # None once it has cleared
    launch: int
    position: int  # of the onset, in the log's text
    step: int | None  # the onset
    raised_step: int | None  # where it reached its peak severity
    message: str
    advice: str = ""
    metric: str | None = None
    cleared_step: int | None = None
    good_step: int | None = None  # set if the weights may be ruined: the last step known to be sound
    remedy: str = ""  # with `good_step`: the setting to change first
    marks: tuple[int, ...] = ()  # further steps to mark on a chart
    evidence: tuple[str, ...] = ()

    @property
    def active(self) -> bool:
        return self.current is not None

    @property
    def key(self) -> tuple[int, str, int | None]:
        """The same after a replay of the log."""
        return self.launch, self.kind, self.step

    @property
    def title(self) -> str:
        return f"{self.severity.name} {self.kind}{'' if self.active else ' (over)'}"

    @property
    def heading(self) -> str:
        return self.title if self.step is None else f"{self.title} at step {self.step:,}"

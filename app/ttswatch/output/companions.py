"""What acts on snapshots beside the display, and the little that a display must know of it."""

from collections.abc import Callable
from dataclasses import dataclass

from ttswatch.monitor.snapshot import Snapshot
from ttswatch.output.keep_good import Keeper


@dataclass
class Companions:
    keeper: Keeper
    stop_trainer: Callable[[], None] | None = None  # set if the trainer is ttswatch's to stop, so quitting must ask

    def consider(self, snapshot: Snapshot) -> None:
        """Called from a monitor's thread with every snapshot of every run. Never blocks."""
        self.keeper.consider(snapshot)

    def notices(self) -> list[str]:
        """Short lines for the user, the most pressing first."""
        return [self.keeper.status] if self.keeper.status else []

"""What acts on snapshots beside the display, and the little that a display must know of it."""

from collections.abc import Callable
from dataclasses import dataclass

from ttswatch.monitor.snapshot import Snapshot
from ttswatch.output.keep_good import Keeper
from ttswatch.output.notify import Notifier
from ttswatch.output.stopping import Stopper


@dataclass
class Companions:
    keeper: Keeper
    stop_trainer: Callable[[], None] | None = None  # set while the trainer is ttswatch's to stop, so quitting must ask
    notifier: Notifier | None = None
    stopper: Stopper | None = None
    bell: bool = True

    def __post_init__(self) -> None:
        if self.stopper:
            self.stop_trainer = self.stopper.source.stop_by_hand

    def consider(self, snapshot: Snapshot) -> None:
        """Called from a monitor's thread with every snapshot of every run. Never blocks."""
        if self.stopper:
            self.stopper.consider(snapshot)
            if snapshot.state.seen.writer_ended:
                self.stop_trainer = None
        self.keeper.consider(snapshot)
        if self.notifier:
            self.notifier.consider(snapshot)

    def news(self) -> list[str]:
        stopping = self.stopper.status if self.stopper else ""
        return [line for line in (stopping, *self._failures(), self.keeper.status) if line]

    def notices(self) -> list[str]:
        """Short lines for the user, the most pressing first."""
        unreachable = self.notifier and not self.notifier.channels
        return self.news() + (["bell only" if self.bell else "no bell, no notifications"] if unreachable else [])

    def close(self) -> list[str]:
        """Waits a bounded time for notifications, and returns what became of those that failed."""
        if self.notifier:
            self.notifier.close()
        return self._failures()

    def _failures(self) -> list[str]:
        return self.notifier.notices() if self.notifier else []

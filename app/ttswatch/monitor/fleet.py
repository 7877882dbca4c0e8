"""Every run of every source, with a thread for each source."""

from collections.abc import Callable, Sequence
from contextlib import ExitStack
from pathlib import Path

from ttswatch.monitor.folder_follower import FolderFollower
from ttswatch.monitor.follower import Followed, Follower, Listener
from ttswatch.monitor.monitor import Monitor
from ttswatch.sources.discovery import find_runs
from ttswatch.sources.local import LocalSource


class Fleet:
    def __init__(self, monitors: Sequence[Monitor]) -> None:
        self.followers = [_follower(monitor) for monitor in monitors]
        self._started = ExitStack()

    @property
    def runs(self) -> list[Followed]:
        return [run for follower in self.followers for run in follower.runs]

    @property
    def failed(self) -> bool:
        return any(follower.error for follower in self.followers)

    def listen(self, listener: Listener) -> None:
        for follower in self.followers:
            follower.listeners.append(listener)

    def on_error(self, tell: Callable[[], None]) -> None:
        for follower in self.followers:
            follower.on_error = tell

    def show(self, shown: Followed) -> None:
        for follower in self.followers:
            for run in follower.runs:
                run.shown = run is shown
            follower.wake.set()

    def __enter__(self) -> "Fleet":
        for follower in self.followers:
            self._started.enter_context(follower)
        return self

    def __exit__(self, *_: object) -> None:
        for follower in self.followers:
            follower.stop()
        self._started.close()


def _follower(monitor: Monitor) -> Follower:
    """A path that is not there yet may become a folder of runs."""
    path = Path(monitor.source.label).expanduser()
    if type(monitor.source) is not LocalSource or path.is_file():
        return Follower(monitor)
    try:
        found = find_runs(path)
    except OSError:
        found = []
    return Follower(monitor) if [run.folder for run in found] == [path] else FolderFollower(monitor, path, found)

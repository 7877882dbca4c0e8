"""The two things that a watching process follows. It starts late, and must not take what it missed for history."""

from pathlib import Path

from ttswatch.sources.discovery import modified
from ttswatch.sources.local import LocalSource
from ttswatch.sources.source import RunFiles, Source


class FolderSince(LocalSource):
    """A run written to after `since` is hidden from the first look, so that the monitor sees it appear."""

    def __init__(self, path: str, since: float) -> None:
        super().__init__(path)
        self._since: float | None = since

    def locate(self) -> RunFiles | None:
        since, self._since = self._since, None
        files = super().locate()
        is_news = since is not None and files is not None and any(modified(path) >= since for path in files.streams)
        return None if is_news else files


class CellSource(Source):
    label = "this cell"

    def __init__(self, spool: str) -> None:
        self.ended = False
        self.status: int | None = None  # of the cell, unless its kernel died
        self._spool = Path(spool)
        self._looked = False

    def locate(self) -> RunFiles | None:
        looked, self._looked = self._looked, True
        return RunFiles("notebook cell", str(self._spool), (self._spool,)) if looked else None

    def writer_ended(self) -> bool:
        return self.ended and self._looked

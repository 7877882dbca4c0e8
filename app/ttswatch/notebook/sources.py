"""The two things that a watching process follows. It starts late, and must not take what it missed for history."""

from pathlib import Path

from ttslog.events import Outcome
from ttswatch.notebook.orders import STOP
from ttswatch.run.surroundings import Exit
from ttswatch.sources.local import LocalSource, last_written
from ttswatch.sources.pipe import explain_exit
from ttswatch.sources.source import Outside, RunFiles, Source

_SHUT_DOWN = Exit(Outcome.INTERRUPTED, "its kernel was shut down")
_KILLED = Exit(
    Outcome.CRASHED,
    "its kernel was killed",
    "If nobody restarted it, RAM probably ran out: use fewer loader workers, or cache less in memory.",
)


def folder_since(path: str, since: float) -> Source:
    source = LocalSource(path)
    try:
        files = source.locate()
    except OSError:  # the monitor will say why
        return source
    source.has_history = files is not None and last_written(files) < since
    return source


class CellSource(Source):
    label = "this cell"
    has_history = False

    def __init__(self, spool: str) -> None:
        self._files = RunFiles("notebook cell", spool, (Path(spool),))
        self._exit: Exit | None = None

    def end(self, word: int | str | None) -> None:
        """`word` is the last that the kernel said, if it said anything."""
        self._exit = explain_exit(word) if isinstance(word, int) else _SHUT_DOWN if word == STOP else _KILLED

    def locate(self) -> RunFiles:
        return self._files

    def observe(self) -> Outside:
        return Outside(self._exit)

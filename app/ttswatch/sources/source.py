"""What the monitor needs from any place where a run may be."""

from abc import ABC, abstractmethod
from pathlib import Path
from typing import NamedTuple


class RunFiles(NamedTuple):
    """The files of one run. `streams` is in order of priority, and may gain members."""

    name: str
    source: str  # identifies the run; another value means another run
    streams: tuple[Path, ...]
    folder: Path | None = None  # where its checkpoints and config are, if known without reading the log


class Source(ABC):
    label: str  # as the user gave it

    @abstractmethod
    def locate(self) -> RunFiles | None:
        """The run to follow now, or None while there is none. Called at every poll, so it must be cheap."""

    def why_empty(self) -> str:
        return "no training log yet"

    def writer_ended(self) -> bool:
        """True once it is certain that nothing more will be written."""
        return False

    def wait_for_everything(self) -> None:  # noqa: B027 - most sources have it all already
        """Before a report: block until what there is to read is in the files."""

    def close(self) -> str | None:
        """Let go of the source. Returns what the user should be told on leaving, if anything."""
        return None

"""What the monitor needs from any place where a run may be."""

from abc import ABC, abstractmethod
from pathlib import Path
from typing import NamedTuple

from ttslog.trainer import Trainer
from ttswatch.run.surroundings import Exit, Folder, Job
from ttswatch.sources.folder import observe_folder


class RunFiles(NamedTuple):
    """The files of one run. `streams` is in order of priority, and may gain members."""

    name: str
    source: str  # identifies the run; another value means another run
    streams: tuple[Path, ...]
    folder: Path | None = None  # where its checkpoints and config are, if known without reading the log


class Outside(NamedTuple):
    """What a source knows of the run that its files do not say."""

    exit: Exit | None = None
    job: Job | None = None
    disconnected: float | None = None  # for how many seconds
    problem: str | None = None
    copied: float | None = None  # the share of the history that has arrived, until all of it has


class Source(ABC):
    label: str  # as the user gave it
    has_history = True  # False if all that it will ever hold is written from now on
    ends_with_log = True  # False if it knows better than the log when all is over
    host: str | None = None  # set if its files are another machine's
    on_this_machine = True  # whether the trainer, as far as is known, runs here

    @abstractmethod
    def locate(self) -> RunFiles | None:
        """The run to follow now, or None while there is none. Called at every poll, so it must be cheap."""

    def why_empty(self) -> str:
        return "no training log yet"

    def observe(self) -> Outside:
        return Outside()

    def observe_folder(self, files: RunFiles, named: str | None, trainer: Trainer) -> Folder | None:
        """The folder that the log lies in or, for a console capture, the one that is `named` in it."""
        path = files.folder or (self.find_named(named) if named else None)
        return observe_folder(path, trainer) if path else None

    def find_named(self, folder: str) -> Path | None:
        # A relative path depends on where the trainer ran, and looking at a UNC path would use the network.
        return Path(folder) if Path(folder).is_absolute() and not folder.startswith(("\\\\", "//")) else None

    def writer_ended(self) -> bool:
        """True once it is certain that nothing more will be written."""
        return False

    def is_over(self) -> bool:
        """Whether someone who follows the run to its end can leave, whatever the log says."""
        return self.writer_ended()

    def every_run(self) -> list["Source"]:
        """For a report: a source for each run that this one holds. Closing this one closes them all."""
        return [self]

    def wait_for_everything(self) -> None:  # noqa: B027 - most sources have it all already
        """Before a report: block until what there is to read is in the files."""

    def close(self) -> str | None:
        """Let go of the source. Returns what the user should be told on leaving, if anything."""
        return None


class OneRun(Source):
    """One of the runs of another source."""

    def __init__(self, parent: Source, files: RunFiles) -> None:
        self.label, self._parent, self._files = files.source, parent, files

    def locate(self) -> RunFiles:
        return self._files

    def observe_folder(self, files: RunFiles, named: str | None, trainer: Trainer) -> Folder | None:
        return self._parent.observe_folder(files, named, trainer)

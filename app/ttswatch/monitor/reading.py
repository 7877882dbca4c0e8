"""One run being read: its streams, its rules and what is observed around it."""

from collections.abc import Callable
from pathlib import Path

from ttslog.events import Launch, UnreadableError
from ttslog.trainer import Settings, Trainer
from ttswatch.alerts.judge import Judge
from ttswatch.run.checkpoints import SavedModel, list_checkpoints
from ttswatch.run.log import Log
from ttswatch.run.pace import measure_pace
from ttswatch.run.run import Run
from ttswatch.run.state import RunState
from ttswatch.run.surroundings import Folder, Surroundings
from ttswatch.sources.source import RunFiles, Source
from ttswatch.sources.stream import Stream


def explain(error: OSError | UnreadableError) -> str:
    return (error.strerror or "unreadable").lower() if isinstance(error, OSError) else str(error)


class Reading:
    def __init__(self, files: RunFiles, trainer: Trainer | None) -> None:
        self.files = files
        self.streams: dict[Path, Stream] = {}
        self.problems: dict[Path, str] = {}
        self.judge = Judge()
        self._trainer = trainer
        self._folder: Folder | None = None
        self._peeked: tuple[RunState, Judge] | None = None
        self._needed_launch = False
        self._listed: tuple[tuple[object, ...], list[SavedModel]] = (), []

    def read(self, out_of_time: Callable[[], bool]) -> tuple[bool, bool]:
        """Whether anything was new, and whether everything has now been read."""
        grew = False
        for path in self.files.streams:
            if path not in self.streams:
                self.streams[path] = Stream(path, self._trainer)
            try:
                while self.streams[path].read():
                    grew, self._peeked = True, None
                    self.problems.pop(path, None)
                    if out_of_time():
                        return grew, False
                if self.streams[path].is_whole:
                    self.problems.pop(path, None)
            except (OSError, UnreadableError) as error:
                self.problems[path] = explain(error)
        return grew, True

    def share_read(self) -> float:
        tails = [stream.tail for stream in self.streams.values()]
        return sum(tail.offset for tail in tails) / max(1, sum(tail.size for tail in tails))

    def observe_folder(self, source: Source) -> Folder | None:
        log = self._certain_run().main
        folder = source.observe_folder(self.files, log.named_folder(), log.trainer)
        if _contents(folder) != _contents(self._folder):
            self._peeked = None
        self._folder = folder
        return folder

    def peeked(self, seen: Surroundings) -> tuple[RunState, Judge]:
        """The run with its unfinished tail. Costs nothing while log and folder stay as they are."""
        needs_launch = seen.exit is not None or seen.disconnected is not None
        if self._peeked is None or needs_launch != self._needed_launch:
            self.judge.advance(self._certain_run())
            run, judge = self._run([stream.peek() for stream in self._ranked()]), self.judge.fork()
            if needs_launch and not run.main.launches:
                run.main.apply([Launch(0)])  # a trainer can end, or be lost, without a word
            judge.advance(run)
            self._needed_launch = needs_launch
            self._peeked = self._state(run, seen), judge
        state, judge = self._peeked
        return RunState(state.run, state.pace, state.checkpoints, seen), judge

    def certain(self, seen: Surroundings) -> RunState:
        return self._state(self._certain_run(), seen)

    def stream_of(self, log: Log) -> Stream | None:
        return next((stream for stream in self.streams.values() if stream.log.origin is log.origin), None)

    def close(self) -> None:
        for stream in self.streams.values():
            stream.tail.close()

    def _ranked(self) -> list[Stream]:
        """A stream that is no longer listed keeps what it gave."""
        ranks = {path: rank for rank, path in enumerate(self.files.streams)}
        return [self.streams[path] for path in sorted(self.streams, key=lambda path: ranks.get(path, -1))]

    def _certain_run(self) -> Run:
        return self._run([stream.log for stream in self._ranked()])

    def _run(self, logs: list[Log]) -> Run:
        return Run(tuple(logs), self._folder.settings if self._folder else Settings())

    def _state(self, run: Run, seen: Surroundings) -> RunState:
        """A long run names thousands of checkpoints, which change far less often than its records."""
        log, folder = run.main, seen.folder
        by_epoch = (run.step, len(log.epochs)) if "epoch" in log.trainer.checkpoint_number else None
        basis = log.origin, log.trainer, log.checkpoints[:], log.cutoffs(), _contents(folder), by_epoch
        if basis != self._listed[0]:
            self._listed = basis, list_checkpoints(run, folder)
        return RunState(run, measure_pace(run), self._listed[1], seen)


def _contents(folder: Folder | None) -> Folder | None:
    return folder and folder._replace(free_bytes=None)

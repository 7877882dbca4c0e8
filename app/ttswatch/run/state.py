"""A run together with what was observed around it: all that alerts, screens and reports draw on."""

from __future__ import annotations

from dataclasses import dataclass
from enum import Enum
from functools import cached_property

from ttslog.events import Outcome
from ttswatch.run.checkpoints import SavedModel
from ttswatch.run.log import Launch
from ttswatch.run.pace import Pace
from ttswatch.run.run import Run
from ttswatch.run.surroundings import Exit, Surroundings

_PAUSE_MARGIN = 3
_SHORTEST_SILENCE = 60.0
_SILENCE_AT_UNKNOWN_PACE = 900.0
_DELETION_GRACE = 3.0


class Status(Enum):
    WAITING = "waiting"
    RUNNING = "running"
    SILENT = "silent"
    FINISHED = "finished"
    STOPPED = "stopped"
    CRASHED = "crashed"

    @property
    def ended(self) -> bool:
        return self in (Status.FINISHED, Status.STOPPED, Status.CRASHED)


@dataclass(frozen=True, eq=False)
class RunState:
    run: Run
    pace: Pace
    checkpoints: list[SavedModel]
    seen: Surroundings

    @property
    def allowed_quiet(self) -> float:
        """The longest silence that the run's own pace explains."""
        known = self.pace.longest_pause
        pause = _SILENCE_AT_UNKNOWN_PACE / _PAUSE_MARGIN if known is None else known
        return max(_SHORTEST_SILENCE, _PAUSE_MARGIN * pause, 1.5 * self.seen.longest_quiet)

    @property
    def unexcused_quiet(self) -> float:
        """Time in a queue is no silence, and neither is time in which the log could not be seen."""
        return self.seen.quiet - self.seen.excused_quiet - (self.seen.disconnected or 0.0)

    @property
    def overdue(self) -> bool:
        return self.unexcused_quiet > self.allowed_quiet

    def exit_of(self, index: int) -> Exit | None:
        launches = self.run.main.launches
        return self.seen.exit if launches[index] is launches[-1] else None

    def outcome(self, index: int) -> Outcome | None:
        """How a launch ended, if that is known. A job that goes on may yet resume from anything but a crash."""
        launches = self.run.main.launches
        outcome = self._evident_outcome(index)
        may_resume = self.seen.job and launches[index] is launches[-1] and outcome is not Outcome.CRASHED
        return None if may_resume else outcome

    def _evident_outcome(self, index: int) -> Outcome | None:
        launches = self.run.main.launches
        launch: Launch = launches[index]
        logged = launch.end.outcome if launch.end else None
        if logged and logged is not Outcome.UNEXPLAINED:
            return logged
        if any(failure.fatal or logged for failure in launch.failures):
            return Outcome.CRASHED
        if told := self.exit_of(index):
            # Old versions of Coqui exit with status 0 after a Ctrl-C.
            return Outcome.INTERRUPTED if logged and told.outcome is Outcome.FINISHED else told.outcome
        gone = self.seen.writer_ended or (self.seen.deleted and self.seen.quiet > _DELETION_GRACE)
        if launch.failures and (gone or launch is not launches[-1] or self.overdue):
            return Outcome.CRASHED
        return logged or (Outcome.UNEXPLAINED if gone and launch is launches[-1] else None)

    @property
    def between_launches(self) -> bool:
        """The job is in the queue, or goes on although the training in it has ended."""
        job, launches = self.seen.job, self.run.main.launches
        if job is None:
            return False
        return not job.running or bool(launches and launches[-1].end and self.outcome(-1) is None)

    @cached_property
    def status(self) -> Status:
        if self.between_launches:
            return Status.WAITING
        outcome = self.outcome(-1) if self.run.main.launches else None
        if outcome is Outcome.FINISHED:
            return Status.FINISHED
        if outcome:
            return Status.CRASHED if outcome is Outcome.CRASHED else Status.STOPPED
        if self.run.step is None:
            return Status.WAITING
        return Status.SILENT if self.overdue else Status.RUNNING

    @property
    def seconds_left(self) -> float | None:
        return None if self.status.ended else self.pace.seconds_left

    @property
    def best_model(self) -> SavedModel | None:
        return next((each for each in reversed(self.checkpoints) if each.best), None)

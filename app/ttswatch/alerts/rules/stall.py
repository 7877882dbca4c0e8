"""A log that was growing and has stopped with no ending, or that can no longer be reached."""

from collections.abc import Hashable, Iterable
from dataclasses import replace

from ttswatch.alerts.alert import Alert, Severity
from ttswatch.alerts.doctor import look_up
from ttswatch.alerts.rules.observed_rule import ObservedRule, Trouble
from ttswatch.run.phrases import duration, sentences
from ttswatch.run.run import Run
from ttswatch.run.state import RunState
from ttswatch.sources.gpu import describe_gpus

LOST_AFTER = 10 * 60
_DISCONNECTION_WORTH_A_WARNING = 60
_SOONEST_CRITICAL = 15 * 60
_SOONEST_CRITICAL_UNTRIED = 60 * 60  # the first evaluation or save may take far longer than any pause so far


class Stall(ObservedRule):
    """One instance for each of the two kinds of silence, so that neither is ever reported as the other."""

    def __init__(self, subject: Hashable) -> None:
        super().__init__(subject)
        assert isinstance(subject, tuple)
        self.kind = subject[1]

    @classmethod
    def subjects(cls, run: Run) -> Iterable[Hashable]:
        return [(run.main.origin, "stall"), (run.main.origin, "disconnected")]

    def trouble(self, state: RunState) -> Trouble | None:
        if state.status.ended or state.between_launches:
            return None
        return self._stall(state) if self.kind == "stall" else self._disconnection(state)

    def alerts(self, state: RunState) -> tuple[Alert, ...]:
        alerts = super().alerts(state)
        if alerts and alerts[-1].active and (gpus := describe_gpus(state.seen.gpus)):
            return (*alerts[:-1], replace(alerts[-1], evidence=(gpus,)))
        return alerts

    def _disconnection(self, state: RunState) -> Trouble | None:
        seconds = state.seen.disconnected or 0
        if seconds < _DISCONNECTION_WORTH_A_WARNING:
            return None
        return (
            Severity.CRITICAL if seconds >= LOST_AFTER else Severity.WARNING,
            f"The machine has been out of reach for {duration(seconds // 60 * 60)}, so the run cannot be seen.",
            "If your own network is up, the machine may be gone: look at its provider's console. ttswatch goes on "
            "trying, and will lose nothing that was logged meanwhile.",
        )

    def _stall(self, state: RunState) -> Trouble | None:
        seen, log, quiet = state.seen, state.run.main, state.unexcused_quiet
        if not seen.seen_growing or not state.overdue:
            return None
        launch = len(log.launches) - 1
        silence = f"Nothing has been logged for {duration(quiet // 60 * 60)}"
        if not log.rows("train", launch) and not log.rows("eval", launch):
            doing = f"{silence}, while {state.run.progress.phase.value}, before any step."
            return Severity.WARNING, doing, "Caching features can take hours. If the CPU is idle, it has hung."
        tried = len(log.tables["eval"]) or log.checkpoints
        soonest = _SOONEST_CRITICAL if tried else _SOONEST_CRITICAL_UNTRIED
        pause = max(state.pace.longest_pause or 0, seen.longest_quiet)
        known = look_up(seen.last_line) if seen.last_line else None
        return (
            Severity.CRITICAL if quiet >= soonest else Severity.WARNING,
            f"{silence}; the longest normal pause is {duration(pause)}." if pause else f"{silence}.",
            sentences(known.cause, known.advice)
            if known and known.cause
            else "A kill, a hang and a lost machine look alike in a log. See whether the process is alive "
            "(nvidia-smi); if not, dmesg shows an out-of-memory kill; if so, py-spy dump shows where it waits.",
        )

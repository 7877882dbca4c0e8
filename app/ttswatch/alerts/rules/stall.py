"""A log that was growing and has stopped, with no ending."""

from ttswatch.alerts.alert import Severity
from ttswatch.alerts.doctor import look_up
from ttswatch.alerts.rules.observed_rule import ObservedRule, Trouble
from ttswatch.run.phrases import duration, sentences
from ttswatch.run.state import RunState

_SOONEST_CRITICAL = 15 * 60
_SOONEST_CRITICAL_UNTRIED = 60 * 60  # the first evaluation or save may take far longer than any pause so far


class Stall(ObservedRule):
    kind = "stall"

    def trouble(self, state: RunState) -> Trouble | None:
        seen, log = state.seen, state.run.main
        if not seen.seen_growing or state.status.ended or seen.quiet <= state.allowed_quiet:
            return None
        launch = len(log.launches) - 1
        silence = f"Nothing has been logged for {duration(seen.quiet // 60 * 60)}"
        if not log.rows("train", launch) and not log.rows("eval", launch):
            doing = f"{silence}, while {state.run.progress.phase.value}, before any step."
            return Severity.WARNING, doing, "Caching features can take hours. If the CPU is idle, it has hung."
        tried = len(log.tables["eval"]) or log.checkpoints
        soonest = _SOONEST_CRITICAL if tried else _SOONEST_CRITICAL_UNTRIED
        pause = max(state.pace.longest_pause or 0, seen.longest_quiet)
        known = look_up(seen.last_line) if seen.last_line else None
        return (
            Severity.CRITICAL if seen.quiet >= soonest else Severity.WARNING,
            f"{silence}; the longest normal pause is {duration(pause)}." if pause else f"{silence}.",
            sentences(known.cause, known.advice)
            if known and known.cause
            else "A kill, a hang and a lost machine look alike in a log. See whether the process is alive "
            "(nvidia-smi); if not, dmesg shows an out-of-memory kill; if so, py-spy dump shows where it waits.",
        )

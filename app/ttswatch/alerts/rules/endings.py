"""How each launch ended: finished, stopped, crashed, or failed before its first step."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby

from ttslog.events import Frame, Outcome, Phase, Topic
from ttswatch.alerts.alert import Alert, Severity
from ttswatch.alerts.doctor import examine, headline, look_up
from ttswatch.alerts.rule import Rule
from ttswatch.run.log import Launch, Log
from ttswatch.run.phrases import capitalised, sentences
from ttswatch.run.state import RunState

_FRAMES_SHOWN = 8
_SURELY_NOT_BY_HAND = 3  # starts in a row, in a log that cannot tell Ctrl-C from a crash
_SEE_THE_ERROR = (
    "The error went to the console or the notebook cell, not to this log. Read it there, or run the trainer "
    "again as: ttswatch -- python train.py (or: python train.py 2>&1 | ttswatch -)"
)
_LOADER_CAUSES = "The usual causes are wrong wav paths, length limits that drop every clip, and the phonemizer."
_PHASES = {
    Phase.SETUP: "while setting up",
    Phase.LOADER: "while building the data loader",
    Phase.TRAINING: "on the first batch",
    Phase.EVALUATING: "while evaluating",
}


class Endings(Rule):
    def alerts(self, state: RunState) -> Iterator[Alert]:
        log = state.run.main
        for failed, group in groupby(range(len(log.launches)), key=lambda index: _failed_to_start(state, index)):
            if failed:
                yield _failed_starts(state, list(group))
            else:
                yield from filter(None, (_ending(state, index) for index in group))


def _has_records(log: Log, index: int) -> bool:
    return bool(log.rows("train", index) or log.rows("eval", index))


def _failed_to_start(state: RunState, index: int) -> bool:
    return not _has_records(state.run.main, index) and state.outcome(index) in (Outcome.CRASHED, Outcome.UNEXPLAINED)


def _alert(state: RunState, index: int, kind: str, severity: Severity, message: str, advice: str = "") -> Alert:
    """Keyed to the launch's last step."""
    log = state.run.main
    launch = log.launches[index]
    ends = [each.position for each in (*launch.failures[:1], launch.end) if each]
    steps = [int(table.steps[rows[-1]]) for split, table in log.tables.items() if (rows := log.rows(split, index))]
    step = steps[0] if steps else None
    current = severity if severity > Severity.INFO or launch is log.launches[-1] else None
    return Alert(kind, severity, current, index, min(ends, default=launch.position), step, step, message, advice)


def _explained(alert: Alert, launch: Launch) -> Alert:
    """Add the error, the user's own frame and the diagnosis."""
    failure, diagnosis, frame = examine(launch.failures)
    where = f" ({_place(frame, 1)})" if frame else ""
    innermost_first = failure.frames[::-1][:_FRAMES_SHOWN]
    evidence = [f"{'from' if index else 'Raised at'} {_place(each, 2)}" for index, each in enumerate(innermost_first)]
    evidence += [f"Source of the fix: {diagnosis.source}"] if diagnosis and diagnosis.source else []
    advice = sentences(diagnosis.cause, diagnosis.advice) if diagnosis else ""
    return replace(
        alert,
        message=f"{alert.message[:-1]}: {headline(failure).rstrip('.')}{where}.",
        advice=advice or f"This error is not one that ttswatch knows.{' Start from that line.' * bool(frame)}",
        position=failure.position,
        good_step=alert.step if diagnosis and diagnosis.numeric else None,
        evidence=tuple(evidence),
    )


def _with_cause(state: RunState, alert: Alert) -> Alert:
    """From the errors in the log, or else from how the process ended."""
    launch, told = state.run.main.launches[alert.launch], state.exit_of(alert.launch)
    if launch.failures:
        explained = _explained(alert, launch)
        if told is None or told.outcome is Outcome.FINISHED:
            return explained
        known = examine(launch.failures).diagnosis
        advice = explained.advice if known else told.advice or explained.advice
        return replace(explained, advice=advice, evidence=(*explained.evidence, f"{capitalised(told.reason)}."))
    if told is None or told.outcome is Outcome.FINISHED:
        return alert
    last_line = state.seen.last_line
    known = look_up(last_line) if last_line else None
    diagnosis = sentences(known.cause, known.advice) if known else ""
    advice = told.advice or sentences(last_line and f"Its last line was: {last_line}", diagnosis)
    return replace(alert, message=f"{alert.message[:-1]}: {told.reason}.", advice=advice)


def _place(frame: Frame, path_parts: int) -> str:
    file = "/".join(frame.file.replace("\\", "/").split("/")[-path_parts:])
    return f"{file}{'' if frame.line is None else f' line {frame.line}'}, in {frame.function}"


def _failed_starts(state: RunState, indexes: list[int]) -> Alert:
    launch, count = state.run.main.launches[indexes[-1]], len(indexes)
    sure = count >= _SURELY_NOT_BY_HAND or state.outcome(indexes[-1]) is Outcome.CRASHED
    who = "The start" if count == 1 else f"{count:,} starts"
    doubt = "" if sure else f" or {'was' if count == 1 else 'were'} interrupted"
    message = f"{who} failed{doubt} before any step, {_PHASES[launch.progress.phase]}."
    advice = sentences(_LOADER_CAUSES if launch.progress.phase is Phase.LOADER else "", _SEE_THE_ERROR)
    alert = _alert(state, indexes[-1], "failed-start", Severity.CRITICAL if sure else Severity.WARNING, message, advice)
    return _with_cause(state, alert)


def _ending(state: RunState, index: int) -> Alert | None:
    log = state.run.main
    launch = log.launches[index]
    step = _alert(state, index, "", Severity.INFO, "").step
    after = "" if step is None else f" after step {step:,}"
    removed = launch.end.folder_removed if launch.end else state.seen.deleted
    gone = "The run folder was deleted, as Coqui does when it holds no checkpoint yet." if removed else ""
    told, outcome = state.exit_of(index), state.outcome(index)
    told = told if told and told.outcome is outcome else None
    match outcome:
        case Outcome.CRASHED if launch.failures or told:
            return _with_cause(state, _alert(state, index, "crash", Severity.CRITICAL, f"Crashed{after}."))
        case Outcome.INTERRUPTED | Outcome.UNEXPLAINED if told:
            return _alert(state, index, "stopped", Severity.INFO, f"Stopped{after}: {told.reason}.", told.advice)
        case Outcome.CRASHED:
            return _alert(state, index, "crash", Severity.CRITICAL, sentences(f"Crashed{after}.", gone), _SEE_THE_ERROR)
        case Outcome.FINISHED:
            return _alert(state, index, "finished", Severity.INFO, f"Training finished{after}.")
        case Outcome.INTERRUPTED:
            return _alert(state, index, "stopped", Severity.INFO, f"Training was interrupted{after}.")
        case Outcome.TIME_LIMIT:
            message = f"The scheduler ended the job{after}, at its time limit or to make room. The model is fine."
            message = f"Stopped{after}: {told.reason}. The model is fine." if told else message
            advice = "Resume from the last checkpoint, with a longer --time or as a chain of jobs."
            return _alert(state, index, "stopped", Severity.INFO, message, advice)
        case Outcome.UNEXPLAINED:
            why = "this log cannot tell Ctrl-C from a crash" if launch.end else "the output ended without a reason"
            advice = (
                f"If nobody pressed Ctrl-C: {_SEE_THE_ERROR}"
                if launch.end
                else "If nobody stopped it, dmesg shows an out-of-memory kill."
            )
            return _alert(state, index, "stopped", Severity.INFO, sentences(f"Stopped{after}; {why}.", gone), advice)
        case _ if launch.failures:
            message = f"An error was printed{after}, and training may yet go on."
            return _explained(_alert(state, index, "crash", Severity.WARNING, message), launch)
        case _ if not _has_records(log, index) and len(again := log.notes_of(index, Topic.EXTRA_STARTUP)) > 1:
            message = f"The script started {len(again)} more times before any step: its loader workers are running it."
            advice = 'Start the training under `if __name__ == "__main__":`, which Windows and macOS need.'
            return _alert(state, index, "failed-start", Severity.WARNING, message, advice)
    return None

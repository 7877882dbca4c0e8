"""One or two sentences that answer "is this normal?" and "is it still improving?"."""

from collections.abc import Collection
from typing import NamedTuple

import numpy as np

from ttslog.events import Phase
from ttslog.roles import Role
from ttslog.trainer import UNKNOWN
from ttswatch.alerts.alert import Alert, Severity
from ttswatch.alerts.trend import Trend, trend_of
from ttswatch.run.phrases import capitalised, duration, number, sentences
from ttswatch.run.run import Run
from ttswatch.run.state import RunState, Status

_STALE_SHARE = 0.5  # of the steps trained


class Verdict(NamedTuple):
    text: str
    severity: Severity | None = None
    alert: Alert | None = None  # the one that the text is of


def verdict(state: RunState, alerts: list[Alert], muted: Collection[str] = ()) -> Verdict:
    troubles = [alert for alert in alerts if alert.current and alert.current > Severity.INFO]
    active = [alert for alert in troubles if alert.kind not in muted]
    if active:
        worst = max(reversed(active), key=lambda alert: (alert.current, alert.launch))
        trend = _progress(state) if worst.current is Severity.WARNING and worst.kind != "overfit" else ""
        return Verdict(sentences(worst.message, trend), worst.current, worst)
    if troubles:
        return Verdict(sentences(f"Muted: {', '.join(sorted({each.kind for each in troubles}))}.", _progress(state)))
    if state.status is Status.WAITING:
        return Verdict(_waiting(state))
    return Verdict(sentences(_opening(state, alerts), _progress(state), _stale_best(state)))


def _waiting(state: RunState) -> str:
    run = state.run
    if state.seen.problem:
        return f"Waiting: {state.seen.problem}."
    if run.trainer is UNKNOWN:
        return "Waiting: nothing here looks like a known trainer's output yet."
    doing = "" if run.progress.phase is Phase.TRAINING else f" The trainer is {run.progress.phase.value}."
    return f"Waiting for the first step.{doing}"


def _opening(state: RunState, alerts: list[Alert]) -> str:
    if state.seen.problem:
        return f"Cannot read the log: {state.seen.problem}."
    if state.status is Status.SILENT:
        return f"Silent for {duration(state.seen.quiet)}; healthy until then."
    recovered = any(alert.severity is Severity.CRITICAL for alert in alerts)
    if state.status is Status.RUNNING:
        return "Healthy now, after earlier trouble." if recovered else "Healthy."
    ending = "Finished" if state.status is Status.FINISHED else "Stopped"
    return f"{ending}, after earlier trouble." if recovered else f"{ending}; it was healthy."


def _progress(state: RunState) -> str:
    run = state.run
    for series in (run.headline("eval"), run.headline("train")):
        if series is None or (found := trend_of(series)) is None:
            continue
        name = capitalised(f"{series.split} {series.name}")
        best = f"best at step {found.best_step:,} ({number(found.best)})"
        tense = "was" if state.status is not Status.RUNNING else "is"
        if found.trend is Trend.FALLING:
            return f"{name} {tense} still improving: {number(found.earlier)} to {number(found.recent)} lately."
        if series.split == "train":
            moved = "has risen to" if found.trend is Trend.RISING else "has levelled off near"
            return sentences(f"{name} {moved} {number(found.recent)}.", _gan_note(run))
        if found.recent_best:
            return sentences(f"{name} {tense} {best}, but levelling off.", _gan_note(run))
        since = f"has risen to {number(found.recent)}" if found.trend is Trend.RISING else "has been flat"
        return sentences(f"{name} was {best} and {since} since.", _gan_note(run))
    if run.step is None:
        return ""
    return "Too early to say whether it is improving." if run.model.headline else "The log has no loss to judge by."


def _gan_note(run: Run) -> str:
    return "A GAN's audio can change while its losses do not: listen." if run.first(Role.DISCRIMINATOR) else ""


def _stale_best(state: RunState) -> str:
    """The trainer's best model is old, though the metric that matters has been better since."""
    run, best, evaluated = state.run, state.best_model, state.run.headline("eval")
    if best is None or evaluated is None or run.settings.best_by == evaluated.name:
        return ""
    steps, values = evaluated.history()
    if len(steps) < 2 or steps[-1] - best.step < _STALE_SHARE * (steps[-1] - steps[0]):
        return ""
    if not np.any(values[steps > best.step] < np.fmin.reduce(values[steps <= best.step], initial=np.inf)):
        return ""
    if run.settings.best_by:
        why = f"it follows {run.settings.best_by}"
    elif run.first(Role.DISCRIMINATOR) and run.trainer.wording.stale_best:
        why = run.trainer.wording.stale_best.format(headline=evaluated.name)
    else:
        why = "it follows another loss, or a best value that came with the restored model"
    return f"The trainer's best model is stale (step {best.step:,}): {why}."

"""A loss that has risen to the cap at which its trainer stops printing the true value, as RVC's does."""

from collections.abc import Iterator
from itertools import groupby

from ttslog.events import Topic
from ttswatch.alerts.alert import Alert, Severity
from ttswatch.alerts.rule import Incident, Rule, incident_alert
from ttswatch.run.phrases import number
from ttswatch.run.series import Series
from ttswatch.run.state import RunState

_IN_A_ROW = 3


class AtDisplayCap(Rule):
    """A loss may well start at the cap, so it must have been below it first."""

    def alerts(self, state: RunState) -> Iterator[Alert]:
        log = state.run.main
        for launch in range(len(log.launches)) if log.notes[Topic.CAPPED] else ():
            caps = {note.text: note.numbers[0] for note in log.notes_of(launch, Topic.CAPPED)}
            for name, cap in caps.items():
                if series := state.run.metrics["train"].get(name):
                    severity = Severity.CRITICAL if name == state.run.model.headline else Severity.WARNING
                    yield from (_alert(series, each) for each in _incidents(series, launch, severity, cap))


def _incidents(series: Series, launch: int, severity: Severity, cap: float) -> Iterator[Incident]:
    rows = series.log.rows("train", launch)
    onset = rows.start
    for printed, group in groupby(series.present[rows.start : rows.stop].tolist()):
        end = onset + len(list(group))
        if not printed and onset > rows.start and end - onset >= _IN_A_ROW:
            cleared = end if end < rows.stop else None
            yield Incident(
                launch, onset, onset + _IN_A_ROW - 1, severity, series.values[onset - 1], cap, cleared=cleared
            )
        onset = end


def _alert(series: Series, incident: Incident) -> Alert:
    message = (
        f"{series.name} rose from {number(incident.before, 3)} to {number(incident.level)} or more at step "
        f"{series.steps[incident.onset]:,}; the trainer prints no higher value."
    )
    advice = "Go back to a checkpoint from before, with a lower learning rate." * (incident.cleared is None)
    return incident_alert("divergence", series, incident, message, advice)

"""Eval loss that has neither improved nor risen for a long time."""

from ttswatch.alerts import rolling
from ttswatch.alerts.alert import Severity
from ttswatch.alerts.rule import Incident, Window
from ttswatch.alerts.rules.eval_rule import SMOOTHING, EvalRule
from ttswatch.run.phrases import number
from ttswatch.run.run import Run
from ttswatch.run.series import Series
from ttswatch.run.state import RunState

_FEWEST_EVALS = 10
_SHARE_OF_EVALS = 1 / 3
_FLAT = 0.03  # of the standing's scale


class Plateau(EvalRule):
    kind = "plateau"

    def judge(self, run: Run, window: Window) -> None:
        standing = self.standing(window)
        level = rolling.median(window.values, SMOOTHING)
        since = window.counts - standing.best_count
        band = _FLAT * standing.scale + 3 * standing.noise
        flat = (since >= _FEWEST_EVALS) & (since >= _SHARE_OF_EVALS * window.counts) & (level < standing.best + band)

        def begin(index: int) -> Incident:
            onset, raised, best = standing.best_row[index], window.rows[index], standing.best[index]
            return Incident(window.launch, onset, raised, Severity.INFO, best, level[index], band[index])

        self.track(
            window,
            flat * int(Severity.INFO),
            begin,
            lambda incident, index: abs(level[index:] - incident.before) > incident.clear_level,
        )

    def describe(self, state: RunState, series: Series, incident: Incident) -> tuple[str, str]:
        onset = series.steps[incident.onset]
        until = "" if incident.cleared is None else f" until step {series.steps[incident.cleared]:,}"
        return (
            f"Eval {series.name} stayed near {number(incident.before)} from step {onset:,}{until}.",
            "Listen to a few checkpoints: if they no longer differ, more steps are unlikely to help.",
        )

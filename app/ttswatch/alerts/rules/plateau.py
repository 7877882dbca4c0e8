"""Eval loss that has gone nowhere in the second half of the launch."""

import numpy as np

from ttswatch.alerts import rolling
from ttswatch.alerts.alert import Severity
from ttswatch.alerts.rule import Incident, Window
from ttswatch.alerts.rules.eval_rule import EvalRule
from ttswatch.run.phrases import number
from ttswatch.run.run import Run
from ttswatch.run.series import Series
from ttswatch.run.state import RunState

_FEWEST_EVALS = 20
_FLAT = 0.01  # of the standing's scale
_AROUND_HALFWAY = np.arange(-2, 3)


class Plateau(EvalRule):
    kind = "plateau"

    def judge(self, run: Run, window: Window) -> None:
        standing = self.standing(window)
        halfway = window.rows - window.counts // 2
        around = np.clip(halfway[:, None] + _AROUND_HALFWAY, 0, window.rows[:, None])
        earlier = rolling.row_medians(self.series(run).values[around])
        band = np.fmax(_FLAT * standing.scale, standing.noise)
        flat = (np.abs(standing.level - earlier) < band) & (standing.level < standing.best + 2 * band)

        def begin(index: int) -> Incident:
            level, raised = standing.level[index], window.rows[index]
            return Incident(window.launch, halfway[index], raised, Severity.INFO, level, level, 3 * band[index])

        self.track(
            window,
            (flat & (window.counts >= _FEWEST_EVALS)) * int(Severity.INFO),
            begin,
            lambda incident, index: np.abs(standing.level[index:] - incident.level) > incident.clear_level,
        )

    def describe(self, state: RunState, series: Series, incident: Incident) -> tuple[str, str]:
        near, onset = f"near {number(incident.level)}", series.steps[incident.onset]
        if incident.cleared is not None:
            return f"Eval {series.name} stayed {near} from step {onset:,} to {series.steps[incident.cleared]:,}.", ""
        return (
            f"Eval {series.name} has stayed {near} since step {onset:,}.",
            "Listen to a few checkpoints: if they no longer differ, more steps are unlikely to help.",
        )

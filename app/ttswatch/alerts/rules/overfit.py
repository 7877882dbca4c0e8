"""Eval loss rising while training loss falls."""

import numpy as np

from ttslog.events import Bools
from ttswatch.alerts import rolling
from ttswatch.alerts.alert import Severity
from ttswatch.alerts.rule import Incident, Window
from ttswatch.alerts.rules.eval_rule import EvalRule, Standing
from ttswatch.run.phrases import number, sentences
from ttswatch.run.run import Run, rows_before
from ttswatch.run.series import Series
from ttswatch.run.state import RunState

_IN_A_ROW = 3
_DEVIATIONS = 4.0
_SMALLEST_RISE = 0.03  # of the standing's scale
_TRAIN_WINDOW = 20


class Overfit(EvalRule):
    kind = "overfit"

    def judge(self, run: Run, window: Window) -> None:
        standing = self.standing(window)
        margin = np.fmax(_DEVIATIONS * standing.noise, _SMALLEST_RISE * standing.scale)
        risen = np.minimum(standing.level, rolling.lowest(window.values, _IN_A_ROW)) > standing.best + margin
        risen[: window.fresh] = False
        level = standing.level

        def begin(index: int) -> Incident:
            onset, raised, best = standing.best_row[index], window.rows[index], standing.best[index]
            return Incident(
                window.launch, onset, raised, Severity.WARNING, best, level[index], best + margin[index] / 4
            )

        self.track(
            window,
            self._while_training_improves(run, window, standing, risen) * int(Severity.WARNING),
            begin,
            lambda incident, index: level[index:] < incident.clear_level,
        )

    def _while_training_improves(self, run: Run, window: Window, standing: Standing, risen: Bools) -> Bools:
        """If both rise, that is divergence."""
        train = run.headline("train")
        if train is None or not risen.any():
            return np.zeros(len(risen), bool)
        ends = rows_before(train, self.series(run), slice(None))
        spans = np.stack([ends[standing.best_row[risen]], ends[window.rows[risen]]])
        recent = train.values[np.maximum(0, spans[..., None] - np.arange(1, _TRAIN_WINDOW + 1))]
        then, now = rolling.row_medians(recent)
        risen[risen] = now < then
        return risen

    def describe(self, state: RunState, series: Series, incident: Incident) -> tuple[str, str]:
        rows = series.log.rows("eval", incident.launch)
        values = series.values[rows.start : rows.stop]
        best = int(np.where(np.isfinite(values), values, np.inf).argmin())
        best_step = int(series.steps[rows.start + best])
        if incident.cleared is not None:
            back = series.steps[incident.cleared]
            return f"Eval {series.name} rose from step {series.steps[incident.onset]:,}, and was back by {back:,}.", ""
        latest = values[np.isfinite(values)][-1]
        saved = [each for each in state.checkpoints if each.exists is not False and not each.abandoned]
        nearest = min(reversed(saved), key=lambda each: abs(each.step - best_step), default=None)
        return (
            f"Eval {series.name} was best at step {best_step:,} ({number(values[best])}) and has risen to "
            f"{number(latest)} while training {series.name} fell.",
            sentences(
                nearest and f"The checkpoint nearest the best is {nearest.name} (step {nearest.step:,}).",
                "Listen to that one and a late one: on small data eval loss can rise while the audio holds up.",
                "More data helps; more steps will not.",
            ),
        )

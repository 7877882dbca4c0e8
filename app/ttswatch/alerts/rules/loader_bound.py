"""A GPU that waits for data about as long as it computes."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np

from ttslog.events import Floats
from ttslog.roles import Role
from ttswatch.alerts import rolling
from ttswatch.alerts.alert import Alert, Severity
from ttswatch.alerts.rule import Incident, SeriesRule, Window
from ttswatch.run.run import Run
from ttswatch.run.series import Series
from ttswatch.run.state import RunState, Status
from ttswatch.sources.gpu import describe_gpus

_WINDOW = 40
_BOUND, _FREE = 0.75, 0.3  # waiting, over computing
_LARGEST_RATIO = 8  # for one step, so that the wait for an epoch's first batch cannot decide
_SHORTEST_WAIT = 0.005


class LoaderBound(SeriesRule):
    kind = "loader-bound"
    lookback = _WINDOW

    @classmethod
    def watched(cls, run: Run) -> Iterable[Series]:
        computing = run.first(Role.STEP_TIME)
        return [each for each in run.with_role(Role.LOADER_TIME) if computing and each.table is computing.table][:1]

    def judge(self, run: Run, window: Window) -> None:
        computing = run.with_role(Role.STEP_TIME)[0].values[window.rows]
        ratios = np.where(window.values > _SHORTEST_WAIT, window.values / computing, 0)
        ratio = _rolling_mean(np.clip(np.nan_to_num(ratios), 0, _LARGEST_RATIO))

        def begin(index: int) -> Incident:
            onset, raised = window.rows[index - _WINDOW + 1], window.rows[index]
            return Incident(window.launch, onset, raised, Severity.WARNING, _FREE, ratio[index])

        self.track(window, (ratio > _BOUND) * int(Severity.WARNING), begin, lambda _, index: ratio[index:] < _FREE)

    def alerts(self, state: RunState) -> Iterator[Alert]:
        """The GPUs are read now, so they bear only on a wait that is going on now."""
        gpus = describe_gpus(state.seen.gpus) if state.status is Status.RUNNING else ""
        for alert in super().alerts(state):
            current = alert.active and alert.launch == len(state.run.main.launches) - 1
            yield replace(alert, evidence=(gpus,)) if gpus and current else alert

    def describe(self, state: RunState, series: Series, incident: Incident) -> tuple[str, str]:
        rows = slice(incident.onset, incident.cleared or series.log.rows(series.split, incident.launch).stop)
        waiting, computing = series.values[rows], state.run.with_role(Role.STEP_TIME)[0].values[rows]
        with np.errstate(all="ignore"):
            share = np.nansum(np.minimum(waiting, _LARGEST_RATIO * computing)) / np.nansum(waiting + computing)
        return (
            f"From step {series.steps[incident.onset]:,}, at least {share:.0%} of the logged steps' time went on "
            "waiting for the data loader.",
            "Cache the features. Then try more loader workers, and a local copy of data that is on a network drive.",
        )


def _rolling_mean(values: Floats) -> Floats:
    """Summed in whole thousandths, which unlike floats come out the same wherever a batch starts."""
    totals: Floats = np.concatenate([[0.0], np.cumsum(np.rint(1000 * values))])
    return (totals - rolling.lagged(totals, _WINDOW))[1:] / (1000 * _WINDOW)

"""A discriminator that has won: its loss stays near zero, so the generator learns nothing from it."""

from collections.abc import Iterable

from ttslog.events import Bools, Floats
from ttslog.roles import Role
from ttswatch.alerts import rolling
from ttswatch.alerts.alert import Severity
from ttswatch.alerts.rule import Incident, SeriesRule, Window
from ttswatch.run.phrases import number
from ttswatch.run.run import Run
from ttswatch.run.series import Series
from ttswatch.run.state import RunState

_WINDOW = 30
_NEAR_ZERO = 0.1  # a balanced least-squares discriminator scores about 0.5 for each of its parts


class GanCollapse(SeriesRule):
    kind = "gan-collapse"
    lookback = _WINDOW + 5

    @classmethod
    def watched(cls, run: Run) -> Iterable[Series]:
        return run.with_role(Role.DISCRIMINATOR)[:1]

    def usable(self, values: Floats) -> Bools:
        return super().usable(values) & (values > 0)  # 0 until its phase begins; a Wasserstein critic's is negative

    def judge(self, run: Run, window: Window) -> None:
        level = rolling.median(window.values, _WINDOW)
        collapsed = rolling.highest(rolling.median(window.values, 5), _WINDOW) < _NEAR_ZERO

        def begin(index: int) -> Incident:
            onset, raised = window.rows[index - _WINDOW + 1], window.rows[index]
            return Incident(window.launch, onset, raised, Severity.WARNING, _NEAR_ZERO, level[index])

        self.track(window, collapsed * int(Severity.WARNING), begin, lambda _, index: level[index:] > 2 * _NEAR_ZERO)

    def describe(self, state: RunState, series: Series, incident: Incident) -> tuple[str, str]:
        return (
            f"{series.name} fell to near zero ({number(incident.level, 2)}) at step "
            f"{series.steps[incident.onset]:,}: the discriminator overpowered the generator.",
            "No fix is confirmed. Try a lower learning rate for the discriminator, from a checkpoint before this.",
        )

"""`--stop-on-divergence`: ends a training that ttswatch started, once it is surely ruined and has a way back."""

import signal
import time
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from ttswatch.alerts.alert import Alert, Severity
from ttswatch.alerts.way_back import healthy_checkpoints, spoiled_steps
from ttswatch.monitor.snapshot import Snapshot
from ttswatch.output.keep_good import Keeper
from ttswatch.output.notify import Notifier
from ttswatch.run.phrases import duration, sentences
from ttswatch.run.run import Run
from ttswatch.sources.command import CommandSource

RECORDS = 10
_KINDS = ("nan", "divergence")
_SECONDS_TO_SETTLE = 5.0  # a checkpoint is not kept while it may still be being written
_SECONDS_TO_OBEY = 120.0


class Stopper:
    """With no `grace` it stops nothing, and only tells the source whether a stop by hand may save the weights."""

    def __init__(
        self,
        source: CommandSource,
        keeper: Keeper,
        notifier: Notifier,
        grace: float | None,
        clock: Callable[[], float] = time.monotonic,
    ) -> None:
        self.source = source
        self.status = ""
        self._keeper, self._notifier, self._grace, self._clock = keeper, notifier, grace, clock
        self._critical_since: float | None = None
        self._keeping_since: float | None = None
        self._stopped_at: float | None = None
        self._announced: set[str] = set()

    def consider(self, snapshot: Snapshot) -> None:
        if snapshot.loading is not None:
            return
        self.source.is_ruined = any(alert.active and alert.good_step is not None for alert in snapshot.alerts)
        if self._grace is None:
            return
        launch, now = len(snapshot.state.run.main.launches) - 1, self._clock()
        alerts = [
            alert
            for alert in snapshot.alerts
            if alert.kind in _KINDS and alert.current is Severity.CRITICAL and alert.launch == launch
        ]
        if self._stopped_at is not None:
            if alerts and now - self._stopped_at > _SECONDS_TO_OBEY and not snapshot.state.seen.writer_ended:
                self._announce(
                    snapshot, alerts[-1], "not-stopped", "The trainer was sent SIGTERM, and is still running."
                )
        elif not alerts or snapshot.state.status.ended or self.source.stopped_because:
            self._critical_since = self._keeping_since = None
            self.status, self._announced = "", set()
        else:
            self._critical_since = now if self._critical_since is None else self._critical_since
            proven = [alert for alert in alerts if _ruined_records(snapshot.state.run, alert) >= RECORDS]
            if proven and now - self._critical_since >= self._grace:
                self._keep_and_stop(snapshot, proven[-1], now)
            else:
                self.status = (
                    f"The trainer will be stopped if this lasts {duration(self._grace)} and {RECORDS} logged steps."
                )

    def _keep_and_stop(self, snapshot: Snapshot, alert: Alert, now: float) -> None:
        state, first_look = snapshot.state, self._keeping_since is None
        self._keeping_since = now if self._keeping_since is None else self._keeping_since
        healthy = healthy_checkpoints(state, snapshot.alerts)
        good = [each.step for each in healthy if each.exists is not False]
        spoiled = spoiled_steps(state, healthy)
        held = [step for step in (state.seen.folder.kept if state.seen.folder else ()) if step not in spoiled]
        if good and max(good) not in held:
            if first_look or now - self._keeping_since < _SECONDS_TO_SETTLE or self._keeper.is_busy:
                return
            if not held:
                message = (
                    f"The run is ruined but was NOT stopped: its good checkpoint (step {max(good):,}) is not safe."
                )
                self._announce(snapshot, alert, "not-stopped", sentences(message, self._keeper.status))
                return
        # Not SIGINT: on that Coqui saves the ruined weights as its newest checkpoint, and old versions delete the run.
        self.source.stop(signal.SIGTERM, f"ttswatch stopped it, as asked, after the {alert.kind} alert")
        self._stopped_at = now
        kept = f"Step {max(held):,} is kept." if held else "It had no good checkpoint to keep."
        self._announce(snapshot, alert, "auto-stop", f"The trainer was stopped at step {state.run.step:,}. {kept}")

    def _announce(self, snapshot: Snapshot, cause: Alert, kind: str, message: str) -> None:
        if kind not in self._announced:
            self._announced.add(kind)
            self.status = message
            step = snapshot.state.run.step
            alert = replace(cause, kind=kind, step=step, raised_step=step, message=sentences(message, cause.message))
            self._notifier.announce(snapshot, alert)


def _ruined_records(run: Run, alert: Alert) -> int:
    """Only the steps' own values count. An evaluation is a mean, and one bad batch spoils any mean."""
    losses = run.losses("train")
    if not losses:
        return 0
    rows = losses[0].log.rows("train", len(losses[0].log.launches) - 1)
    span = slice(rows.start, rows.stop)
    if alert.kind == "nan":
        bad = np.any([each.present[span] & ~np.isfinite(each.values[span]) for each in losses], axis=0)
    else:
        bad = np.any([each.present[span] & (each.name == alert.metric) for each in losses], axis=0)
    return int(np.count_nonzero(bad & (losses[0].steps[span] >= (alert.raised_step or 0))))

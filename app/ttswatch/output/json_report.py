"""`--json`. Its keys are a contract: add to them, but keep their names and meanings."""

import json
import math
from typing import Any

import numpy as np

from ttslog.events import SPLITS
from ttswatch.alerts.alert import Alert
from ttswatch.monitor.snapshot import Snapshot
from ttswatch.run.series import Series


def json_report(snapshot: Snapshot) -> str:
    state, run = snapshot.state, snapshot.state.run
    report = {
        "source": snapshot.source,
        "trainer": run.trainer.name,
        "model": run.model.name,
        "status": state.status.value,
        "health": snapshot.health,
        "verdict": snapshot.verdict.text,
        "step": run.step,
        "epoch": run.progress.epoch,
        "eta_seconds": _finite(state.seconds_left),
        "launches": len(run.main.launches),
        "records": {split: run.records(split) for split in SPLITS},
        "skipped": run.skipped,
        "headline": run.model.headline,
        "metrics": {split: {name: _figures(each) for name, each in run.metrics[split].items()} for split in SPLITS},
        "checkpoints": [
            {"step": each.step, "path": each.path, "best": each.best, "exists": each.exists}
            for each in state.checkpoints
        ],
        "alerts": [alert_fields(alert) for alert in snapshot.alerts],
    }
    return json.dumps(report, allow_nan=False)


def alert_fields(alert: Alert) -> dict[str, Any]:
    return {
        "kind": alert.kind,
        "severity": alert.severity.label,
        "active": alert.active,
        "step": alert.step,
        "raised_step": alert.raised_step,
        "metric": alert.metric,
        "message": alert.message,
        "advice": alert.advice,
    }


def _figures(series: Series) -> dict[str, float | None]:
    finite = series.values[np.isfinite(series.values)]
    return {
        "count": int(series.present.sum()),
        "last": _finite(series.last),
        "min": float(finite.min()) if len(finite) else None,
        "max": float(finite.max()) if len(finite) else None,
    }


def _finite(value: float | None) -> float | None:
    return value if value is not None and math.isfinite(value) else None

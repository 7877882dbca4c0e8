"""Runs every rule, and settles what they say between them."""

from __future__ import annotations

import copy
from collections.abc import Hashable
from dataclasses import replace

import numpy as np

from ttswatch.alerts.alert import ENDING_KINDS, Alert, Severity
from ttswatch.alerts.rule import Rule
from ttswatch.alerts.rules import RULES
from ttswatch.alerts.rules.observed_rule import ObservedRule
from ttswatch.alerts.way_back import with_way_back
from ttswatch.run.run import Run
from ttswatch.run.state import RunState

_OPENING_ROWS = 100


class Judge:
    def __init__(self) -> None:
        self._rules: dict[tuple[type[Rule], Hashable], Rule] = {}

    def fork(self) -> Judge:
        twin = copy.copy(self)
        twin._rules = {
            key: rule if isinstance(rule, ObservedRule) else copy.copy(rule) for key, rule in self._rules.items()
        }
        return twin

    def advance(self, run: Run) -> None:
        keys = [(kind, subject) for kind in RULES for subject in kind.subjects(run)]
        self._rules = {key: self._rules.get(key) or key[0](key[1]) for key in keys}
        for rule in self._rules.values():
            rule.advance(run)

    def observe(self, state: RunState) -> None:
        for rule in self._rules.values():
            if isinstance(rule, ObservedRule):
                rule.observe(state)

    def alerts(self, state: RunState) -> list[Alert]:
        """In the order in which they began."""
        if not state.run.main.launches:
            return []
        alerts = [alert for rule in self._rules.values() for alert in rule.alerts(state)]
        alerts.sort(key=lambda alert: (alert.launch, alert.kind in ENDING_KINDS, alert.step or 0))
        settled = _last_launch_that_trained(state.run)
        alerts = [replace(alert, current=None) if alert.launch < settled else alert for alert in _merged(alerts)]
        return with_way_back(state, alerts)


def _last_launch_that_trained(run: Run) -> int:
    """That is, one with a record in which every loss is finite."""
    losses = run.losses("train") or run.losses("eval")
    for launch in reversed(range(1, len(losses[0].log.launches) if losses else 0)):
        whole = losses[0].log.rows(losses[0].split, launch)
        rows = losses[0].last_rows(1, whole.start, whole.stop)
        first_rows = np.flatnonzero(losses[0].present[whole.start : whole.start + _OPENING_ROWS]) + whole.start
        rows = np.concatenate([first_rows, rows])
        if np.all([np.isfinite(each.values[rows]) | ~each.present[rows] for each in losses], axis=0).any():
            return launch
    return 0


def _merged(alerts: list[Alert]) -> list[Alert]:
    """Several metrics often show the same trouble. Of overlapping alerts of a kind, the gravest speaks for all."""
    merged: list[Alert] = []
    latest: dict[tuple[int, str], int] = {}
    for alert in alerts:
        index = latest.get((alert.launch, alert.kind))
        earlier = None if index is None else merged[index]
        if index is None or earlier is None or not _overlaps(earlier, alert):
            latest[alert.launch, alert.kind] = len(merged)
            merged.append(alert)
            continue
        speaker = max(earlier, alert, key=lambda each: (each.severity, each.active, -(each.raised_step or 0)))
        current = max(earlier.current or 0, alert.current or 0)
        merged[index] = replace(
            speaker,
            step=earlier.step,
            position=earlier.position,
            good_step=speaker.good_step if earlier.good_step is None else earlier.good_step,
            current=Severity(current) if current else None,
            cleared_step=None if current else max(earlier.cleared_step or 0, alert.cleared_step or 0),
        )
    return merged


def _overlaps(earlier: Alert, later: Alert) -> bool:
    if earlier.metric is None or later.metric is None:
        return False
    return earlier.active or (later.step or 0) < (earlier.cleared_step or 0)

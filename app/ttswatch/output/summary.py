"""`--summary`: the first screen as text."""

import textwrap

import numpy as np

from ttslog.roles import Role
from ttswatch.alerts.alert import Alert
from ttswatch.monitor.snapshot import Snapshot
from ttswatch.output.facts import facts
from ttswatch.run.phrases import counted, number, plain, sentences
from ttswatch.run.run import Run
from ttswatch.run.series import Series

_WIDTH = 100
_SHOWN_ROLES = (Role.LOSS, Role.LEARNING_RATE, Role.GRAD_NORM, Role.STEP_TIME, Role.LOADER_TIME)


def summary(snapshot: Snapshot) -> str:
    state, run = snapshot.state, snapshot.state.run
    known = facts(state)
    best = state.best_model
    counts = (
        counted(run.records("train"), "train step") + " logged",
        counted(run.records("eval"), "eval"),
        counted(len(run.main.launches), "launch", "launches"),
    )
    lines = [
        _joined(snapshot.name, known.kind, known.status, known.updated, known.remark),
        _joined(known.step, known.epoch, known.pace, sentences(known.left, known.left_until)),
        ", ".join(counts),
        _joined(f"best model at step {best.step:,}" if best else "", known.saved),
    ]
    lines = [line for line in lines if line]
    if not snapshot.verdict.alert:
        lines += ["", *_wrapped(snapshot.verdict.text)]
    lines += _metric_table(run)
    for alert in snapshot.alerts:
        lines += ["", *_alert_lines(alert)]
    return "\n".join(plain(line).rstrip() for line in lines)


def _joined(*parts: str) -> str:
    return "  ".join(part for part in parts if part)


def _wrapped(text: str, indent: str = "") -> list[str]:
    return textwrap.wrap(
        text, _WIDTH, initial_indent=indent, subsequent_indent=indent, break_long_words=False, break_on_hyphens=False
    )


def _metric_table(run: Run) -> list[str]:
    shown = [series for role in _SHOWN_ROLES for series in run.with_role(role) or run.with_role(role, "eval")]
    shown.sort(key=lambda series: series.name != run.model.headline)
    if shown and shown[0].split == "train" and (evaluated := run.headline("eval")):
        shown.insert(1, evaluated)
    rows = [("", "last", "lowest", "highest"), *(metric_row(series) for series in shown)]
    widths = [max(len(row[column]) for row in rows) for column in range(4)]
    return ["", *("   ".join(map(str.ljust, row, widths)) for row in rows)] if shown else []


def metric_row(series: Series) -> tuple[str, str, str, str]:
    steps, values = series.history()
    finite = np.isfinite(values)
    steps, values = steps[finite], values[finite]
    lowest, highest = (
        (f"{number(values[row])} at step {steps[row]:,}" for row in (values.argmin(), values.argmax()))
        if len(values)
        else ("", "")
    )
    return f"{'eval ' * (series.split == 'eval')}{series.name}", number(series.last), lowest, highest


def _alert_lines(alert: Alert) -> list[str]:
    return [alert.heading, *_wrapped(alert.message, "  "), *_wrapped(alert.advice, "  ")]

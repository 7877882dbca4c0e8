"""A run: its streams seen as one."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ttslog.events import SPLITS, Ints, Progress, Split, Topic
from ttslog.roles import DERIVED_STEP_TIME, LOSS_ROLES, Role
from ttslog.tags import gist
from ttslog.trainer import UNKNOWN, Model, Settings, Trainer
from ttslog.trainers import tensorboard
from ttswatch.run.log import Log
from ttswatch.run.series import Series


@dataclass(frozen=True, eq=False)
class Run:
    """`logs` is in order of priority: a metric belongs to the first stream that has it.

    Beside a text log with records, event files only add what it never prints. Rules watch those additions only
    if the trainer asks for it, and then only in a role that the log leaves empty.
    """

    logs: tuple[Log, ...]
    settings: Settings = Settings()  # noqa: RUF009 - frozen

    @cached_property
    def _text(self) -> Log | None:
        return next((log for log in self.logs if log.trainer is not UNKNOWN and not log.of_events), None)

    @cached_property
    def _judged(self) -> list[Log]:
        """The streams that may own a step or a count of records."""
        return [log for log in self.logs if not log.of_events or not self._text or self._text.trainer.judge_tags]

    @cached_property
    def main(self) -> Log:
        """The stream that owns the step, the launches and the ending."""
        ranked = (
            *(log for split in SPLITS for log in self._judged if len(log.tables[split])),
            *filter(None, [self._text]),
            *(log for log in self.logs if log.trainer is not UNKNOWN),
            *self.logs,
        )
        main = ranked[0] if ranked else Log()
        return _told_by(self._text, main) if main.of_events and self._text else main

    @property
    def trainer(self) -> Trainer:
        return self.main.trainer

    @cached_property
    def metrics(self) -> dict[Split, dict[str, Series]]:
        metrics: dict[Split, dict[str, Series]] = {split: {} for split in SPLITS}
        others = [log for log in self.logs if log.origin is not self.main.origin]
        extras = [] if self.main.of_events else [log for log in others if log.of_events]
        for log in (self.main, *(log for log in others if log not in extras)):
            for series in _series_of(log):
                metrics[series.split].setdefault(series.name, series)
        printed = [series for split in SPLITS for series in metrics[split].values()]
        for log in extras:
            for series in _additions(log, printed, self.trainer):
                metrics[series.split].setdefault(series.name, series)
        return metrics

    @cached_property
    def model(self) -> Model:
        models = [
            trainer.identify(names, self.settings)
            for split in SPLITS
            for trainer, names in self._names_by_trainer(split).items()
        ]
        model = next((model for model in models if model.headline), models[0])
        named = self.main.notes[Topic.MODEL] or (self._text.notes[Topic.MODEL] if self._text else [])
        return model._replace(name=named[-1].text) if named else model

    def _names_by_trainer(self, split: Split) -> dict[Trainer, list[str]]:
        names: dict[Trainer, list[str]] = {self.trainer: []}
        for name, series in self.metrics[split].items():
            if not series.log.of_events:
                names[self.trainer].append(name)
            elif series.role is not Role.OTHER:
                names.setdefault(tensorboard.TRAINER, []).append(name)
        return names

    def headline(self, split: Split) -> Series | None:
        return self.metrics[split].get(self.model.headline or "")

    def with_role(self, role: Role, split: Split = "train") -> list[Series]:
        return [series for series in self.metrics[split].values() if series.role is role]

    def first(self, role: Role) -> Series | None:
        """Some trainers print their learning rate or pace only when they evaluate."""
        return next((series for split in SPLITS for series in self.with_role(role, split)), None)

    def losses(self, split: Split) -> list[Series]:
        """The losses that share a table, and so can be read row by row. The headline comes first."""
        losses = [series for series in self.metrics[split].values() if series.role in LOSS_ROLES]
        losses.sort(key=lambda series: (series.name != self.model.headline, series.role is not Role.LOSS))
        return [series for series in losses if series.log is losses[0].log]

    def records(self, split: Split) -> int:
        return next((len(log.tables[split]) for log in self._judged if len(log.tables[split])), 0)

    @property
    def skipped(self) -> int:
        return sum(log.skipped for log in self.logs if log.trainer is not UNKNOWN)

    @property
    def step(self) -> int | None:
        return next((int(table.steps[-1]) for table in self.main.tables.values() if len(table)), None)

    @property
    def progress(self) -> Progress:
        return self.main.launches[-1].progress if self.main.launches else Progress()


def _series_of(log: Log) -> Iterator[Series]:
    role = (tensorboard.TRAINER if log.of_events else log.trainer).role
    for split, table in log.tables.items():
        for name in table.names:
            yield Series(name, role(name), split, log, table.column(name))


def _additions(events: Log, printed: list[Series], trainer: Trainer) -> Iterator[Series]:
    """Evaluation of a metric that the log prints only for training takes the log's name, so that the two pair up."""
    names = {gist(series.name): series.name for series in printed}
    taken = {(series.split, gist(series.name)) for series in printed}
    filled = {(series.split, series.role in LOSS_ROLES or series.role) for series in printed}
    for series in _series_of(events):
        meaning = gist(series.name)
        repeats = (series.split, meaning) in taken if trainer.judge_tags else meaning in names
        if repeats or series.name == DERIVED_STEP_TIME or re.fullmatch(trainer.printed_tags, series.name):
            continue
        judged = trainer.judge_tags and (series.split, series.role in LOSS_ROLES or series.role) not in filled
        yield replace(series, name=names.get(meaning, series.name), role=series.role if judged else Role.OTHER)


def _told_by(text: Log, events: Log) -> Log:
    """Event files have the curves, but only the text knows the trainer, how long it is to run and how it ended."""
    told = events.fork()
    told.trainer = text.trainer
    if text.launches and told.launches:
        said, launch = text.launches[-1], told.launches[-1]
        goal = {key: getattr(said.progress, key) for key in ("last_step", "last_epoch", "epoch_total")}
        launch = launch._replace(progress=launch.progress._replace(**goal))
        steps = text.tables["train"].steps[-1:], told.tables["train"].steps[-1:]
        if not (steps[0] < steps[1]).any():
            launch = launch._replace(failures=said.failures, end=said.end or launch.end)
        told.launches[-1] = launch
    return told


def rows_before(train: Series, evaluation: Series, rows: slice) -> Ints:
    """For each of the eval `rows`, how many train rows came before it."""
    if train.log is evaluation.log:
        return np.searchsorted(train.table.positions, evaluation.table.positions[rows])
    return np.searchsorted(np.maximum.accumulate(train.steps), evaluation.steps[rows], "right")

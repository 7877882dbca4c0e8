"""A run: its streams seen as one."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ttslog.events import SPLITS, Ints, Progress, Split
from ttslog.roles import LOSS_ROLES, Role
from ttslog.trainer import UNKNOWN, Model, Settings, Trainer
from ttswatch.run.log import Log
from ttswatch.run.series import Series


@dataclass(frozen=True, eq=False)
class Run:
    """`logs` is in order of priority: a metric belongs to the first stream that has it."""

    logs: tuple[Log, ...]
    settings: Settings = Settings()  # noqa: RUF009 - frozen

    @cached_property
    def main(self) -> Log:
        """The stream that owns the step, the launches and the ending."""
        ranked = (
            *(log for split in SPLITS for log in self.logs if len(log.tables[split])),
            *(log for log in self.logs if log.trainer is not UNKNOWN),
            *self.logs,
        )
        return ranked[0] if ranked else Log()

    @property
    def trainer(self) -> Trainer:
        return self.main.trainer

    @cached_property
    def metrics(self) -> dict[Split, dict[str, Series]]:
        metrics: dict[Split, dict[str, Series]] = {split: {} for split in SPLITS}
        for log in self.logs:
            for split, table in log.tables.items():
                for name in table.names:
                    if name not in metrics[split]:
                        metrics[split][name] = Series(name, log.trainer.role(name), split, log, table.column(name))
        return metrics

    @cached_property
    def model(self) -> Model:
        models = [self.trainer.identify(self.metrics[split], self.settings) for split in SPLITS]
        return next((model for model in models if model.headline), models[0])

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
        return next((len(log.tables[split]) for log in self.logs if len(log.tables[split])), 0)

    @property
    def step(self) -> int | None:
        return next((int(table.steps[-1]) for table in self.main.tables.values() if len(table)), None)

    @property
    def progress(self) -> Progress:
        return self.main.launches[-1].progress if self.main.launches else Progress()


def rows_before(train: Series, evaluation: Series, rows: slice) -> Ints:
    """For each of the eval `rows`, how many train rows came before it."""
    if train.log is evaluation.log:
        return np.searchsorted(train.table.positions, evaluation.table.positions[rows])
    return np.searchsorted(np.maximum.accumulate(train.steps), evaluation.steps[rows], "right")

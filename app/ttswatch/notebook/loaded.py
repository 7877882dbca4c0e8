"""`ttswatch.load`: a run as it is now, for Python."""

from __future__ import annotations

import json
import os
from contextlib import closing
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from ttslog.events import SPLITS, Floats, Ints, Split, UnreadableError
from ttswatch.alerts.alert import Alert
from ttswatch.monitor.monitor import Monitor
from ttswatch.monitor.snapshot import Snapshot
from ttswatch.notebook.showing import one_line, trainer_named
from ttswatch.output.card import notebook_card
from ttswatch.output.csv_report import write_csv
from ttswatch.output.html_report import write_html
from ttswatch.output.json_report import json_report
from ttswatch.output.long_form import COLUMNS, batches
from ttswatch.output.summary import summary
from ttswatch.run.checkpoints import SavedModel
from ttswatch.sources.choose import open_source

if TYPE_CHECKING:
    from pandas import DataFrame


class Curve(NamedTuple):
    """In order of step, without the branches that a resume abandoned. The arrays are the caller's own."""

    steps: Ints
    values: Floats


def load(path: str | os.PathLike[str], *, format: str | None = None) -> LoadedRun:
    """Read a run folder, a log or a notebook; of a folder of runs, the newest. Raises UnreadableError."""
    name = os.fspath(path)
    try:
        trainer = trainer_named(format)
        with closing(open_source(name, False)) as source, closing(Monitor(source, trainer)) as monitor:
            return LoadedRun(monitor.report())
    except UnreadableError as error:
        raise UnreadableError(f"{name}: {error}") from None


class LoadedRun:
    """Ends a notebook's cell as charts with the verdict, and prints as `--summary` does."""

    def __init__(self, snapshot: Snapshot) -> None:
        run = snapshot.state.run
        self._snapshot = snapshot
        self.name: str = snapshot.name
        self.trainer: str = run.trainer.name
        self.model: str | None = run.model.name
        self.headline: str | None = run.model.headline
        self.step: int | None = run.step
        self.status: str = snapshot.state.status.value
        self.health: str = snapshot.health
        self.verdict: str = snapshot.verdict.text
        self.alerts: list[Alert] = snapshot.alerts[:]
        self.checkpoints: list[SavedModel] = snapshot.state.checkpoints[:]

    @cached_property
    def train(self) -> dict[str, Curve]:
        return self._curves("train")

    @cached_property
    def eval(self) -> dict[str, Curve]:
        return self._curves("eval")

    def _curves(self, split: Split) -> dict[str, Curve]:
        histories = {name: series.history() for name, series in self._snapshot.state.run.metrics[split].items()}
        return {name: Curve(steps.copy(), values.copy()) for name, (steps, values) in histories.items()}

    def to_frame(self) -> DataFrame:
        """The rows of `--csv`, as a pandas frame. Needs pandas."""
        import pandas

        run = self._snapshot.state.run
        names = pandas.Index(list(dict.fromkeys(name for split in SPLITS for name in run.metrics[split])))
        frames = []
        for batch in batches(run):
            split = pandas.Categorical.from_codes(np.full(len(batch.values), SPLITS.index(batch.split)), SPLITS)
            metric = pandas.Categorical.from_codes(names.get_indexer(batch.names)[batch.metrics], names)
            columns = batch.launch, batch.steps[batch.records], batch.times[batch.records], split, metric, batch.values
            frames.append(pandas.DataFrame(dict(zip(COLUMNS, columns, strict=True))))
        return pandas.concat(frames, ignore_index=True) if frames else pandas.DataFrame(columns=COLUMNS)

    def to_dict(self) -> dict[str, Any]:
        """What `--json` prints."""
        return dict(json.loads(json_report(self._snapshot)))

    def to_csv(self, path: str | os.PathLike[str]) -> None:
        write_csv([self._snapshot], os.fspath(path))

    def to_html(self, path: str | os.PathLike[str]) -> None:
        write_html([self._snapshot], os.fspath(path))

    def __str__(self) -> str:
        return summary(self._snapshot)

    def __repr__(self) -> str:
        return f"<{one_line(self._snapshot)}>"

    def _repr_html_(self) -> str:
        return str(notebook_card(self._snapshot))

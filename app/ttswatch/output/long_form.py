"""Every value of a run as a row of its own: the shape of `--csv` and of the pandas frame."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ttslog.events import SPLITS, Floats, Ints, Split
from ttswatch.run.run import Run
from ttswatch.run.series import Series

COLUMNS = ("launch", "step", "time", "split", "metric", "value")
_RECORDS_AT_ONCE = 20_000
_LAST_SECOND = 253_402_300_799  # of the year 9999


class Batch(NamedTuple):
    """Some records of one launch and split. `records` and `metrics` say, for each value, whose it is."""

    launch: int  # from 1
    split: Split
    steps: Ints
    times: np.ndarray[tuple[int, ...], np.dtype[np.datetime64]]
    names: list[str]
    records: Ints
    metrics: Ints
    values: Floats


def batches(run: Run) -> Iterator[Batch]:
    """Branches that a resume abandoned are included: the launch tells them apart."""
    for split in SPLITS:
        for log in dict.fromkeys(series.log for series in run.metrics[split].values()):
            owned = [series for series in run.metrics[split].values() if series.log is log]
            for launch in range(len(log.launches)):
                rows = log.rows(split, launch)
                for start in rows[::_RECORDS_AT_ONCE]:
                    yield _batch(launch, owned, slice(start, min(start + _RECORDS_AT_ONCE, rows.stop)))


def _batch(launch: int, owned: list[Series], rows: slice) -> Batch:
    table = owned[0].table
    present = np.stack([series.present[rows] for series in owned], axis=1)
    values = np.stack([series.values[rows] for series in owned], axis=1)[present]
    seconds = table.times[rows]
    times = np.where(abs(seconds) <= _LAST_SECOND, seconds, np.nan).astype("datetime64[s]")
    records, metrics = np.nonzero(present)
    names = [series.name for series in owned]
    return Batch(launch + 1, owned[0].split, table.steps[rows], times, names, records, metrics, values)

"""`--csv`: one row per value."""

import re
from collections.abc import Iterator, Sequence

import numpy as np

from ttswatch.monitor.snapshot import Snapshot
from ttswatch.output.long_form import COLUMNS, Batch, batches
from ttswatch.output.target import write_report
from ttswatch.run.phrases import plain

_HEADER = ",".join(COLUMNS)
# In much of the world a spreadsheet splits cells at semicolons, whatever the quotes say.
_FORMULA_START = re.compile(r'(?:^|(?<=;))(?=[\s"]*[=+@-])')


def write_csv(snapshots: Sequence[Snapshot], target: str) -> None:
    write_report(_lines(snapshots), target, _HEADER, snapshots)


def _lines(snapshots: Sequence[Snapshot]) -> Iterator[str]:
    several = len(snapshots) > 1
    yield f"{_HEADER}{',source' * several}\n"
    for snapshot in snapshots:
        ending = f",{_text_cell(snapshot.source)}\n" if several else "\n"
        for batch in batches(snapshot.state.run):
            yield _rows(batch, ending)


def _rows(batch: Batch, ending: str) -> str:
    """Each record's and each metric's cells are formatted once, where the csv module would do so for every row."""
    times = np.where(np.isnat(batch.times), "", np.datetime_as_string(batch.times)).tolist()
    starts = [f"{batch.launch},{step},{time}," for step, time in zip(batch.steps.tolist(), times, strict=True)]
    names = [f"{batch.split},{_text_cell(name)}," for name in batch.names]
    pieces = [ending] * (4 * len(batch.values))
    pieces[0::4] = np.array(starts, object)[batch.records].tolist()
    pieces[1::4] = np.array(names, object)[batch.metrics].tolist()
    pieces[2::4] = map(repr, batch.values.tolist())
    return "".join(pieces)


def _text_cell(text: str) -> str:
    """An apostrophe keeps a spreadsheet from taking text for a formula."""
    text = _FORMULA_START.sub("'", plain(text))
    return '"' + text.replace('"', '""') + '"' if "," in text or '"' in text else text

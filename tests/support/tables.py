"""Snapshots made straight from columns, with names and sizes that a text log would be slow to give, or could not."""

import numpy as np

from ttslog.events import Column, Records
from ttswatch.monitor.snapshot import Snapshot
from ttswatch.run.log import Log
from ttswatch.run.pace import measure_pace
from ttswatch.run.run import Run
from ttswatch.run.state import RunState
from ttswatch.run.surroundings import Surroundings


def snapshot_of(columns, source="made"):
    count = len(next(iter(columns.values())))
    steps, everywhere = np.arange(count), np.ones(count, bool)
    made = {name: Column(np.array(values, float), everywhere, ~everywhere) for name, values in columns.items()}
    log = Log()
    log.apply([Records("train", steps, steps, np.full(count, np.nan), made)])
    run = Run((log,))
    return Snapshot(source, source, RunState(run, measure_pace(run), [], Surroundings()), [])

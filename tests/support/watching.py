"""Reads logs through the real monitor, on a clock that the test moves."""

import json
import os
import random
import tempfile
from itertools import pairwise
from pathlib import Path

from ttswatch.monitor.monitor import Clock, Monitor
from ttswatch.output.json_report import json_report
from ttswatch.sources.local import LocalSource

NOON = 1_800_000_000.0


def as_bytes(content):
    return content.encode() if isinstance(content, str) else content


class Watched:
    """A log in `folder` that the test writes and a monitor follows."""

    def __init__(self, folder, content="", name="trainer_0_log.txt", source=None):
        self.now = NOON
        self.path = Path(folder, name)
        self.path.parent.mkdir(parents=True, exist_ok=True)
        self.path.write_bytes(as_bytes(content))
        os.utime(self.path, (NOON, NOON))
        self.monitor = Monitor(LocalSource(str(source or self.path)), clock=Clock(lambda: self.now, lambda: self.now))
        self.snapshot = self.monitor.poll()

    def append(self, content):
        with self.path.open("ab") as file:
            file.write(as_bytes(content))
        return self.wait(0)

    def wait(self, seconds):
        self.now += seconds
        self.snapshot = self.monitor.poll()
        return self.snapshot


def read(content, name="log.txt"):
    """The snapshot of a log that has just been written."""
    with tempfile.TemporaryDirectory() as folder:
        watched = Watched(folder, content, name)
        watched.monitor.close()
        return watched.snapshot


def report(snapshot):
    """What --json prints, less the source's path."""
    return json.loads(json_report(snapshot)) | {"source": None}


def points(snapshot, name, split="train"):
    """Every (step, value) of a metric."""
    series = snapshot.state.run.metrics[split][name]
    return list(zip(series.steps[series.present].tolist(), series.values[series.present].tolist(), strict=True))


def alerts_of(snapshot, kind):
    return [alert for alert in snapshot.alerts if alert.kind == kind]


def everything(snapshot):
    """All that must not depend on how a log was cut."""
    run = snapshot.state.run
    series = {
        (split, name): repr(points(snapshot, name, split)) for split in run.metrics for name in run.metrics[split]
    }
    positions = [table.positions.tolist() for table in run.main.tables.values()]
    return report(snapshot), series, positions, snapshot.alerts


def assert_any_chunking_gives_the_same(content, seed, name="log.txt", cuts=40):
    content = as_bytes(content)
    chance = random.Random(seed)
    edges = sorted({0, len(content), *(chance.randrange(len(content)) for _ in range(cuts))})
    with tempfile.TemporaryDirectory() as folder:
        watched = Watched(folder, b"", name)
        for start, end in pairwise(edges):
            watched.append(content[start:end])
        watched.monitor.close()
    assert everything(watched.snapshot) == everything(read(content, name))

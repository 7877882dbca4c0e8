"""Times the dashboard on long runs, on a bar that never rests, and over a million appends: python benchmarks/scale.py

The logs are Glow-TTS runs with an epoch's heading and an evaluation every 25 records. Exits 1 if a target is missed.
"""

import gc
import sys
import tempfile
import time
from itertools import islice
from pathlib import Path
from statistics import median

import psutil

sys.path.insert(0, str(Path(__file__).parents[1] / "demo_logs"))
from coqui_writer import glow_run
from format_samples import bar
from terminal import opened
from ttswatch.monitor.monitor import Monitor
from ttswatch.sources.local import LocalSource

RECORDS_PER_EPOCH = 25
BAR_SECONDS, REDRAWS_PER_SECOND = 20, 100
APPENDS, TIMED_APPENDS, APPENDS_PER_POLL = 1_000_000, 200, 100
TARGETS = {"1,000,000 over 100,000": 10, "1,000,000: peak MiB": 250, "bar: % of a core": 5}


def glow(records: int):
    epochs = records // RECORDS_PER_EPOCH
    return glow_run(epochs, 2 * epochs, seed=records, epoch_steps=25 * RECORDS_PER_EPOCH, save_step=10_000)


def write_glow(folder: Path, records: int) -> Path:
    log = folder / str(records) / "trainer_0_log.txt"
    log.parent.mkdir()
    with log.open("w") as file:
        file.writelines(glow(records))
    return log


def long_runs(folder: Path) -> dict[str, float]:
    found = {}
    for records in (1000, 100_000, 1_000_000):
        log = write_glow(folder, records)
        with opened(log) as dashboard:
            found[f"{records:,}: first frame s"] = dashboard.wait_for("Quit") - dashboard.started
            found[f"{records:,}: curves s"] = dashboard.wait_for("grad norm") - dashboard.started
            dashboard.settle()
            found[f"{records:,}: peak MiB"] = dashboard.peak_mib()
    with opened(log) as dashboard:
        dashboard.wait_for(r"reading \d+%")
        pressed = dashboard.type("?")
        found["1,000,000: a key while reading s"] = dashboard.wait_for("Anywhere") - pressed
    return found | {"1,000,000 over 100,000": found["1,000,000: curves s"] / found["100,000: curves s"]}


def restless_bar(folder: Path) -> dict[str, float]:
    def drawn(step: int) -> bytes:
        return bar(
            "Epoch 0: ", step, 900_000, f", v_num=0, loss={1 + 100 / (100 + step) + step * 7919 % 97 / 999:.3f}"
        ).encode()

    with (folder / "bar.log").open("wb", buffering=0) as log:
        log.write(b"".join(map(drawn, range(10_000))))
        with opened(folder / "bar.log") as dashboard:
            dashboard.wait_for("grad norm")
            dashboard.read_for(2)
            started, worked = time.monotonic(), dashboard.cpu_seconds()
            for count in range(BAR_SECONDS * REDRAWS_PER_SECOND):
                log.write(drawn(10_000 + count))
                dashboard.read_for(started + (count + 1) / REDRAWS_PER_SECOND - time.monotonic())
            return {"bar: % of a core": 100 * (dashboard.cpu_seconds() - worked) / (time.monotonic() - started)}


def soak(folder: Path) -> dict[str, float]:
    """Each block is one write. An update is a poll with its verdict: all but the drawing."""
    found, blocks, process = {}, glow(APPENDS), psutil.Process()
    with (folder / "soak.log").open("wb", buffering=0) as log:
        monitor, written = Monitor(LocalSource(log.name)), 0

        def update(count: int) -> float:
            for block in islice(blocks, count):
                log.write(block.encode())
            started = time.process_time()
            assert monitor.poll().verdict
            return time.process_time() - started

        update(APPENDS_PER_POLL)
        before = process.memory_info().rss
        for goal in (APPENDS // 100, APPENDS // 10, APPENDS):
            while written < goal:
                update(APPENDS_PER_POLL)
                written += APPENDS_PER_POLL
            found[f"after {goal:,} appends: update ms"] = 1000 * median(update(1) for _ in range(TIMED_APPENDS))
            gc.collect()
            table = monitor.poll().state.run.main.tables["train"]
            series = len(table) * (24 + 10 * len(table.names))
            found[f"after {goal:,} appends: MiB beside the series"] = (
                process.memory_info().rss - before - series
            ) / 2**20
    return found


def main() -> int:
    found: dict[str, float] = {}
    for measure in (soak, long_runs, restless_bar):
        with tempfile.TemporaryDirectory() as folder:
            found |= measure(Path(folder))
    for name, value in found.items():
        print(f"{name:<48}{value:>8.2f}{f'   target {TARGETS[name]}' if name in TARGETS else ''}")
    return int(any(found[name] > target for name, target in TARGETS.items()))


if __name__ == "__main__":
    sys.exit(main())

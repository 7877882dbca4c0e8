"""Times the real dashboard in a pseudo-terminal, from a key to the last byte of its repaint.

    python benchmarks/interaction.py [--records N] [--runs N]

3,700,000 records make a log of 1 GB. Exits 1 if a target is missed.
"""

import argparse
import os
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

sys.path.insert(0, str(Path(__file__).parents[1] / "demo_logs"))
import coqui_writer as coqui
from terminal import opened

LEFT, RIGHT, PAGE_UP, HOME = "\x1b[D", "\x1b[C", "\x1b[5~", "\x1b[H"
NAMES = ("loss", "log_mle", "loss_dur", "grad_norm", "current_lr", "step_time", "loader_time")
TARGETS = {"cursor, p95 ms": 30, "zoom, p95 ms": 100, "table of runs up, s": 1}


def write_log(path: Path, records: int) -> None:
    """Its one spike is at a third of the way."""
    chance, block = (
        np.random.default_rng(0),
        coqui.step(123456789, {name: f"{{{place}:.5f}}" for place, name in enumerate(NAMES, 1)}, "123456789/9000000"),
    )
    block = block.replace("123456789", "{0}")
    path.parent.mkdir(parents=True)
    with path.open("w") as file:
        file.write(coqui.startup() + coqui.epoch(0, 1000))
        for first in range(0, records, 50_000):
            steps = np.arange(first, min(records, first + 50_000))
            values = chance.lognormal(0, 0.05, (len(steps), len(NAMES))) * [1, 0.7, 0.3, 5, 1e-3, 0.5, 0.01]
            values[:, :3] *= 1 + 1 / (1 + 20 * steps[:, None] / records)
            values[steps == records // 3, 0] = 54.321
            file.writelines(block.format(step, *row) for step, row in zip(steps.tolist(), values.tolist(), strict=True))


def one_big_log(folder: Path, records: int) -> dict[str, float]:
    log = folder / "big" / "trainer_0_log.txt"
    write_log(log, records)
    with opened(log) as dashboard:
        found = {
            "log, MB": log.stat().st_size / 1e6,
            "curves up, s": dashboard.wait_for("grad norm") - dashboard.started,
        }
        dashboard.settle()
        found |= dashboard.time_keys("cursor", [LEFT] * 50 + [RIGHT] * 10)
        found |= dashboard.time_keys("zoom", ("+" * 12 + "-" * 12 + "+-" * 8))
        before = dashboard.peak_mib()
        dashboard.time_keys("opening", "l")
        found |= dashboard.time_keys("log page", [PAGE_UP] * 30 + [HOME])
        pressed = dashboard.type("/no such text\r")
        found["search of the whole log, s"] = dashboard.wait_for("not.found") - pressed
        return found | {"peak MiB": dashboard.peak_mib(), "of that for the log view": dashboard.peak_mib() - before}


def many_runs(folder: Path, runs: int) -> dict[str, float]:
    for number in range(runs):
        log = folder / "many" / f"run-{number:03}" / "trainer_0_log.txt"
        write_log(log, 2000)
        os.utime(log, (time.time() - 86400 - number,) * 2)
    with opened(folder / "many") as dashboard:
        found = {"table of runs up, s": dashboard.wait_for(r"(?s)Status.*run-0\d\d") - dashboard.started}
        return found | {"table filled in, s": dashboard.settle()[0] - dashboard.started}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--records", type=int, default=1_000_000)
    parser.add_argument("--runs", type=int, default=200)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        found = one_big_log(Path(folder), options.records) | many_runs(Path(folder), options.runs)
    for name, value in found.items():
        print(f"{name:<30}{value:>10.2f}{f'   target {TARGETS[name]}' if name in TARGETS else ''}")
    return int(any(found[name] > target for name, target in TARGETS.items()))


if __name__ == "__main__":
    sys.exit(main())

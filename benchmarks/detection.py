"""Injects faults at random places into healthy logs, and reports how often and how soon each is found.

    python benchmarks/detection.py [HEALTHY_LOG ...]

Without arguments it makes its own logs. "Noise" is the local standard deviation of the headline loss, from
the successive differences of the 100 records before the fault: their standard deviation over the root of 2 or,
with --median-noise, their scaled median, which is smaller for a loss that hops between levels.
"""

import argparse
import random
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

sys.path.insert(0, str(Path(__file__).parents[1] / "demo_logs"))
from coqui_writer import glow_run
from ttslog.events import Column, Floats, Launch, Recognised, Records
from ttswatch.alerts.alert import Severity
from ttswatch.alerts.judge import Judge
from ttswatch.monitor.monitor import Monitor
from ttswatch.run.log import Log
from ttswatch.run.pace import Pace
from ttswatch.run.run import Run
from ttswatch.run.state import RunState
from ttswatch.run.surroundings import Surroundings
from ttswatch.sources.local import LocalSource

NOISE_RECORDS = 100
FOLLOWED_RECORDS = 40


class Fault(NamedTuple):
    name: str
    kind: str
    within: int  # records, the first faulty one included
    added: Callable[[Floats], Floats]  # in units of noise, for the faulty records 1, 2, ...


FAULTS = (
    Fault("NaN", "nan", 1, lambda records: records * np.nan),
    Fault("lasting jump of 10 x noise", "divergence", 3, lambda records: np.full(len(records), 10.0)),
    Fault("climb of 0.5 x noise a record", "divergence", 25, lambda records: records / 2),
)


def places(run: Run) -> list[tuple[int, int]]:
    """The first row of a launch, and a row with enough finite records around it within that launch."""
    series = run.headline("train")
    found = []
    for launch in range(len(series.log.launches) if series else 0):
        rows = series.log.rows("train", launch)
        for row in rows[NOISE_RECORDS:-FOLLOWED_RECORDS]:
            if np.isfinite(series.values[row - NOISE_RECORDS : row + FOLLOWED_RECORDS]).all():
                found.append((rows.start, row))
    return found


def delay(run: Run, fault: Fault, start: int, onset: int, median_noise: bool) -> int | None:
    """Records from the fault to a critical alert. Steps are renumbered as rows."""
    series = run.headline("train")
    table, rows = series.table, slice(start, onset + FOLLOWED_RECORDS)
    columns = {name: Column(*(part[rows].copy() for part in table.column(name))) for name in table.names}
    differences = np.diff(series.values[onset - NOISE_RECORDS : onset])
    noise = (1.4826 * np.median(np.abs(differences)) if median_noise else differences.std()) / np.sqrt(2)
    columns[series.name].values[onset - start :] += noise * fault.added(np.arange(1.0, FOLLOWED_RECORDS + 1))
    steps = np.arange(rows.start, rows.stop)
    log = Log()
    log.apply([Recognised(series.log.trainer), Launch(0), Records("train", steps, steps, table.times[rows], columns)])
    spoiled, judge = Run((log,)), Judge()
    judge.advance(spoiled)
    alerts = judge.alerts(RunState(spoiled, Pace(None, None, None), [], Surroundings()))
    critical = [alert for alert in alerts if alert.kind == fault.kind and alert.severity is Severity.CRITICAL]
    return min((alert.raised_step - onset + 1 for alert in critical if alert.raised_step >= onset), default=None)


def made_logs(folder: Path) -> Iterator[Path]:
    for seed in range(5):
        (folder / f"made-{seed}.txt").write_text("".join(glow_run(150, 1000, seed)))
        yield folder / f"made-{seed}.txt"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("logs", nargs="*", type=Path)
    parser.add_argument("--trials", type=int, default=100, help="per log and fault")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--median-noise", action="store_true")
    options = parser.parse_args()
    chance = random.Random(options.seed)
    delays: dict[Fault, list[int | None]] = {fault: [] for fault in FAULTS}
    records = false_alarms = used = 0
    with tempfile.TemporaryDirectory() as folder:
        logs = options.logs or list(made_logs(Path(folder)))
        for path in logs:
            snapshot = Monitor(LocalSource(str(path))).report()
            run, candidates = snapshot.state.run, places(snapshot.state.run)
            critical = [alert for alert in snapshot.alerts if alert.severity is Severity.CRITICAL]
            records, false_alarms = records + run.records("train"), false_alarms + len(critical)
            used += bool(candidates)
            missed = []
            for fault in FAULTS if candidates else ():
                found = [
                    delay(run, fault, *chance.choice(candidates), options.median_noise) for _ in range(options.trials)
                ]
                delays[fault] += found
                missed.append(sum(each is None or each > fault.within for each in found))
            if critical or any(missed):
                print(f"{path.name}: {len(critical)} critical untouched; late or missed {missed}", file=sys.stderr)
    print(f"{len(logs)} untouched logs, {records:,} records: {false_alarms} critical alerts. Faults in {used} logs:")
    print(f"{'fault':<31}{'trials':>7}{'target':>8}{'in time':>9}{'at all':>8}{'median':>8}")
    met = not false_alarms
    for fault, found in delays.items():
        seen = [each for each in found if each is not None]
        in_time = sum(each <= fault.within for each in seen) / len(found)
        met &= in_time >= 0.99
        print(f"{fault.name:<31}{len(found):>7}{fault.within:>8}{in_time:>9.1%}", end="")
        print(f"{len(seen) / len(found):>8.1%}{np.median(seen):>8.0f}")
    return 0 if met else 1


if __name__ == "__main__":
    sys.exit(main())

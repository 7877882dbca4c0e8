"""Times the reports on made-up Coqui logs of seven metrics: python benchmarks/reports.py [RECORDS ...]"""

import sys
import tempfile
import time
from pathlib import Path

from ttswatch.monitor.monitor import Monitor
from ttswatch.output.csv_report import write_csv
from ttswatch.output.html_report import write_html
from ttswatch.sources.local import LocalSource

sys.path.insert(0, str(Path(__file__).parents[1] / "demo_logs"))
from coqui_writer import glow_run

RECORDS_PER_EPOCH = 500


def measure(records: int, folder: Path) -> None:
    log, epochs = folder / "trainer_0_log.txt", records // RECORDS_PER_EPOCH
    with log.open("w") as file:
        file.writelines(glow_run(epochs, 2 * epochs, epoch_steps=RECORDS_PER_EPOCH, print_step=1))
    started = time.perf_counter()
    snapshot = Monitor(LocalSource(str(log))).report()
    print(f"{records:,} records: reading {time.perf_counter() - started:.1f} s ({log.stat().st_size / 1e6:.0f} MB)")
    for write, target in ((write_csv, folder / "run.csv"), (write_html, folder / "run.html")):
        started = time.perf_counter()
        write([snapshot], str(target))
        print(f"  {target.name} {time.perf_counter() - started:.1f} s ({target.stat().st_size / 1e6:.1f} MB)")


if __name__ == "__main__":
    for count in map(int, sys.argv[1:] or (100_000, 1_000_000)):
        with tempfile.TemporaryDirectory() as temporary:
            measure(count, Path(temporary))

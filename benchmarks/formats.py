"""Times every format, from a file on disk to its alerts, in CPU seconds.

    python benchmarks/formats.py [--records N] [--terminalboard PROGRAM] [FORMAT ...]

The event file has 8 scalars per record. It is also drawn by the dashboard in tmux and, with --terminalboard, by
that program too. Exits 1 if a text format takes over 3 times Coqui's time, or the drawing over half of the peer's.
"""

import argparse
import os
import random
import shlex
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from format_samples import PATTERN, SAMPLES
from support import event_files
from ttslog.trainers.pattern import trainer_for_pattern
from ttswatch.monitor.monitor import Monitor
from ttswatch.sources.local import LocalSource

EVENTS = "tensorboard"
TAGS = ("loss", "log_mle", "loss_dur", "amp_scaler", "grad_norm", "current_lr", "step_time", "loader_time")
MOST_TIMES_COQUI = 3
MOST_OF_PEER = 0.5
REPEATS = 3
LONGEST_WAIT = 300


def losses(count: int) -> Iterator[tuple[int, float]]:
    chance = random.Random(0)
    return ((step, 0.5 + 2 / (1 + step / 2000) + chance.gauss(0, 0.02)) for step in range(1, count + 1))


def write(folder: Path, name: str, count: int) -> Path:
    if name == EVENTS:
        scalars = (event_files.scalar(step, f"train/{tag}", v) for step, v in losses(count) for tag in TAGS)
        (folder / event_files.NAME).write_bytes(event_files.OPENING + b"".join(scalars))
        return folder
    sample, path = SAMPLES[name], folder / "log"
    path.write_bytes(
        "".join([sample.heading, *(sample.record(*each) for each in losses(count)), sample.ending]).encode()
    )
    return path


def seconds_to_read(path: Path, name: str, count: int) -> float:
    started = time.process_time()
    monitor = Monitor(LocalSource(str(path)), trainer_for_pattern(PATTERN) if name == "pattern" else None)
    read = monitor.report().state.run.records("train")
    monitor.close()
    if read != count:
        sys.exit(f"{name}: read {read} of {count} records")
    return time.process_time() - started


def seconds_to_draw(command: list[str], *ready: str) -> float:
    """Wall time until the screen has a curve and all of `ready`."""
    tmux = ["tmux", "-u", "-L", f"formats-{os.getpid()}", "-f", os.devnull]
    started = time.monotonic()
    subprocess.run([*tmux, "new-session", "-d", "-x", "160", "-y", "45", shlex.join(command)], check=True)
    try:
        while time.monotonic() - started < LONGEST_WAIT:
            screen = subprocess.run([*tmux, "capture-pane", "-p"], capture_output=True, text=True, check=True).stdout
            if all(text in screen for text in ready) and any("\u2801" <= each <= "\u28ff" for each in screen):
                return time.monotonic() - started
            time.sleep(0.05)
        sys.exit(f"{command[0]} drew nothing")
    finally:
        subprocess.run([*tmux, "kill-server"], check=False)
        time.sleep(0.3)


def compare_drawing(folder: Path, count: int, peer: str | None) -> bool:
    commands = {"ttswatch": ([sys.executable, "-m", "ttswatch", str(folder)], f"step {count:,}")}
    if peer:
        commands["terminalboard"] = [peer, str(folder)], "loss"
    rounds = [{name: seconds_to_draw(*command) for name, command in commands.items()} for _ in range(REPEATS)]
    best = {name: min(each[name] for each in rounds) for name in commands}
    for name, seconds in best.items():
        print(f"{name} draws {count * len(TAGS):,} scalars in {seconds:.2f} s")
    return not peer or best["ttswatch"] <= MOST_OF_PEER * best["terminalboard"]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("formats", nargs="*", metavar="FORMAT", help=", ".join([*SAMPLES, EVENTS]))
    parser.add_argument("--records", type=int, default=100_000)
    parser.add_argument("--terminalboard", metavar="PROGRAM")
    options = parser.parse_args()
    if unknown := set(options.formats) - {*SAMPLES, EVENTS}:
        parser.error(f"unknown format: {', '.join(sorted(unknown))}")
    seconds: dict[str, float] = {}
    passed = True
    print(f"{'format':20}{'s':>7}{'µs/record':>11}{'× Coqui':>9}")
    for name in dict.fromkeys(["coqui", *(options.formats or [*SAMPLES, EVENTS])]):
        with tempfile.TemporaryDirectory() as folder:
            path = write(Path(folder), name, options.records)
            seconds[name] = min(seconds_to_read(path, name, options.records) for _ in range(REPEATS))
            ratio = seconds[name] / seconds["coqui"]
            print(f"{name:20}{seconds[name]:7.2f}{1e6 * seconds[name] / options.records:11.1f}{ratio:9.2f}", flush=True)
            if name == EVENTS:
                passed &= compare_drawing(path, options.records, options.terminalboard)
            else:
                passed &= ratio <= MOST_TIMES_COQUI
    return 0 if passed else 1


if __name__ == "__main__":
    sys.exit(main())

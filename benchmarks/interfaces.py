"""Times each way to call ttswatch, on a small and a large Glow-TTS log: python benchmarks/interfaces.py

Wall seconds from launch to the end, best of three. SSH goes to an sshd of its own on loopback.
"""

import os
import shlex
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import pytest

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from scale import write_glow
from support.kernel import Kernel
from support.sshd import Sshd
from terminal import opened

SIZES = 1000, 100_000
REPEATS = 3
SMALL_JSON_TARGET = 0.25
COMMANDS = {
    "--json": "{ttswatch} --json {log}",
    "--summary": "{ttswatch} --summary {log}",
    "--csv": "{ttswatch} --csv - {log}",
    "--html": "{ttswatch} --html - {log}",
    "pipe, --plain": "cat {log} | {ttswatch} --plain -",
    "pipe, --json": "cat {log} | {ttswatch} --json -",
    "-- COMMAND": "{ttswatch} -- cat {log}",
    "SSH, --json": "{ttswatch} --json box:{log}",
    "load()": "{python} -c 'import sys, ttswatch; ttswatch.load(sys.argv[1]).train' {log}",
    "load().to_frame()": "{python} -c 'import sys, ttswatch; ttswatch.load(sys.argv[1]).to_frame()' {log}",
}


def run_command(command: str, log: Path) -> float:
    python, started = shlex.quote(sys.executable), time.monotonic()
    line = command.format(ttswatch=f"{python} -m ttswatch", python=python, log=shlex.quote(str(log)))
    subprocess.run(line, shell=True, stdin=subprocess.DEVNULL, capture_output=True, check=True)
    return time.monotonic() - started


def open_dashboard(prefix: str, log: Path) -> float:
    with opened(f"{prefix}{log}") as dashboard:
        return dashboard.wait_for("grad norm") - dashboard.started


def run_cell(code: str, log: Path) -> float:
    with Kernel(log.parent.parent) as kernel:
        started = time.monotonic()
        kernel.run(f"import ttswatch; log = {str(log)!r}")
        cell = kernel.start(code)
        kernel.until(lambda: "<img" in cell.shown.get("text/html", ""))
        return time.monotonic() - started


WAYS: dict[str, Callable[[Path], float]] = {
    "dashboard": partial(open_dashboard, ""),
    "SSH, dashboard": partial(open_dashboard, "box:"),
    **{name: partial(run_command, command) for name, command in COMMANDS.items()},
    "notebook, load()": partial(run_cell, "ttswatch.load(log)"),
    "notebook, watch()": partial(run_cell, "ttswatch.watch(log)"),
}


def main() -> int:
    with tempfile.TemporaryDirectory() as folder, pytest.MonkeyPatch.context() as patch:
        os.environ["XDG_STATE_HOME"] = os.environ["XDG_CONFIG_HOME"] = folder
        logs, server, seconds = [write_glow(Path(folder), size) for size in SIZES], Sshd(Path(folder), patch), {}
        print(f"{'records':20}{''.join(f'{size:>10,}' for size in SIZES)}")
        try:
            for name, way in WAYS.items():
                seconds[name] = [min(way(log) for _ in range(REPEATS)) for log in logs]
                print(f"{name:20}{''.join(f'{each:10.2f}' for each in seconds[name])}", flush=True)
        finally:
            server.kill()
    return int(seconds["--json"][0] > SMALL_JSON_TARGET)


if __name__ == "__main__":
    sys.exit(main())

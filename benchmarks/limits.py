"""Feeds `ttswatch --json` input that no trainer writes, under a memory cap: python benchmarks/limits.py [CASE ...]

Exits 1 if any case crashes, or takes longer than its size explains. It needs Linux.
"""

import os
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from format_samples import SAMPLES

MEMORY_CAP = 1 << 30  # of address space
MB = 1_000_000
MOST_SECONDS_PER_MB, SECONDS_TO_START = 1.0, 2.0
COQUI = SAMPLES["coqui"].record(1, 1.0)
NOTEBOOK = '{"cells": [{"outputs": [{"output_type": "stream", "text": '


def after_a_record(name: str) -> str:
    """Each format's own record with its line breaks lost, then cut short, and then as long runs of one character."""
    whole = SAMPLES[name].heading + SAMPLES[name].record(1, 1.0) + SAMPLES[name].record(2, 1.0)
    record = SAMPLES[name].record(3, 1.0)
    flat = " ".join(record.split())
    cuts = (flat[:length] for length in range(1, len(flat), 5))
    runs = "".join(f"{cut}{filler * 20_000}\n" for cut in cuts for filler in "1 a")
    return f"{whole}{flat * (MB // len(flat))}\n{flat[: len(flat) // 2] * 10_000}\n{runs}"


CASES: dict[str, Callable[[], str]] = {
    "one line of letters": lambda: "a" * 100 * MB,
    "one line of digits": lambda: "1" * 100 * MB,
    "one line of spaces": lambda: " " * 100 * MB,
    "one line after a record": lambda: COQUI + "| > a: 1" * 12 * MB,
    "returns": lambda: COQUI + "\r" * 100 * MB,
    "empty lines": lambda: "\n" * 20 * MB,
    "commas": lambda: ("loss," * 700 + "\n") * 3000,
    "steps without losses": lambda: ("step 1 " * 100 + "\n") * 10_000,
    "braces": lambda: ('{"step": 1, ' * 300 + "\n") * 3000,
    "tracebacks": lambda: COQUI + "Traceback (most recent call last):\n" * 100_000,
    "an endless traceback": lambda: COQUI + "Traceback (most recent call last):\n" + "  a.b.c" * 3 * MB,
    "garbled values": lambda: (COQUI.replace(": 1.", ": 1x") + "\n") * 20_000,
    "a new metric in each record": lambda: "".join(f'{{"step": {n}, "loss_{n}": 1.5}}\n' for n in range(20_000)),
    "a new metric in each block": lambda: "".join(COQUI.replace("log_mle", f"m{n}") for n in range(10_000)),
    "a launch in each record": lambda: "".join(SAMPLES["coqui"].record(20_000 - n, 1.0) for n in range(10_000)),
    "nested lines": lambda: '{"step": 1, "loss": 1.5}\n' + ('{"a":' * 10_000 + "\n") * 100,
    "a nested notebook": lambda: NOTEBOOK + "[" * MB,
    "a nested array": lambda: '[{"step": 1, "a": ' + "[" * MB,
    **{f"broken {name}": lambda name=name: after_a_record(name) for name in SAMPLES},
}


def attempt(name: str, path: Path) -> bool:
    started, allowed = time.monotonic(), SECONDS_TO_START + MOST_SECONDS_PER_MB * min(path.stat().st_size / MB, 30)
    try:
        done = subprocess.run(
            [sys.executable, "-m", "ttswatch", "--json", path],
            capture_output=True,
            text=True,
            timeout=allowed,
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (MEMORY_CAP, MEMORY_CAP)),
            check=False,
        )
        passed, said = "Traceback" not in done.stderr, done.stderr.strip().rpartition(": ")[2] or "read"
    except subprocess.TimeoutExpired:
        passed, said = False, "too slow"
    size, seconds = path.stat().st_size / MB, time.monotonic() - started
    print(f"{name:32}{size:6.0f} MB{seconds:6.1f} s  {'' if passed else 'FAILED: '}{said[:60]}", flush=True)
    return passed


def main() -> int:
    with tempfile.TemporaryDirectory() as folder:
        path, passed = Path(folder, "log"), True
        for name in sys.argv[1:] or CASES:
            path.write_bytes(CASES[name]().encode())
            passed &= attempt(name, path)
        path.write_text(NOTEBOOK + '"' + "a" * 100)
        os.truncate(path, 600 * MB)
        return int(not (attempt("a notebook past the limit", path) and passed))


if __name__ == "__main__":
    sys.exit(main())

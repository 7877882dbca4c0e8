"""The real dashboard in a pseudo-terminal. It needs Linux, for the peak memory."""

import fcntl
import os
import pty
import re
import select
import struct
import subprocess
import sys
import termios
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import psutil

COLUMNS, ROWS = 160, 45
QUIET = 0.2  # seconds without output that end a repaint


class Dashboard:
    def __init__(self, terminal: int, process: subprocess.Popen[bytes], started: float) -> None:
        self._terminal, self._process, self.started = terminal, process, started
        self._last_output = b""

    def wait_for(self, pattern: str) -> float:
        """Gives the time at which the output matched."""
        output = self._last_output
        while not re.search(pattern.encode(), output):
            if not select.select([self._terminal], [], [], 60)[0]:
                sys.exit(f"{pattern!r} was never shown")
            output = output[-4096:] + os.read(self._terminal, 1 << 16)
        self._last_output = output
        return time.monotonic()

    def settle(self) -> tuple[float, int]:
        """When the last byte came, and how many there were."""
        last, count = time.monotonic(), 0
        while select.select([self._terminal], [], [], QUIET if count else 5 * QUIET)[0]:
            count += len(os.read(self._terminal, 1 << 16))
            last = time.monotonic()
        return last, count

    def type(self, keys: str) -> float:
        pressed = time.monotonic()
        os.write(self._terminal, keys.encode())
        return pressed

    def time_keys(self, name: str, keys: Iterable[str]) -> dict[str, float]:
        delays, sizes = [], []
        for key in keys:
            pressed = self.type(key)
            painted, size = self.settle()
            if not size:
                sys.exit(f"{name}: {key!r} painted nothing")
            delays.append(1000 * (painted - pressed))
            sizes.append(size)
        return {f"{name}, p95 ms": float(np.percentile(delays, 95)), f"{name}, median bytes": float(np.median(sizes))}

    def cpu_seconds(self) -> float:
        return sum(psutil.Process(self._process.pid).cpu_times()[:2])

    def read_for(self, seconds: float) -> None:
        end = time.monotonic() + seconds
        while select.select([self._terminal], [], [], max(0, end - time.monotonic()))[0]:
            os.read(self._terminal, 1 << 16)

    def peak_mib(self) -> float:
        return int(Path(f"/proc/{self._process.pid}/status").read_text().partition("VmHWM:")[2].split()[0]) / 1024


@contextmanager
def opened(source: Path | str) -> Iterator[Dashboard]:
    terminal, other_end = pty.openpty()
    fcntl.ioctl(terminal, termios.TIOCSWINSZ, struct.pack("HHHH", ROWS, COLUMNS, 0, 0))
    settings = {"TERM": "xterm-256color", "LC_ALL": "C.UTF-8", "XDG_CONFIG_HOME": os.devnull}
    started, command = time.monotonic(), [sys.executable, "-m", "ttswatch", str(source)]
    with subprocess.Popen(
        command, stdin=other_end, stdout=other_end, stderr=other_end, env=os.environ | settings
    ) as process:
        try:
            yield Dashboard(terminal, process, started)
        finally:
            process.kill()
    os.close(terminal)
    os.close(other_end)

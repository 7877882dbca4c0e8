"""A program in a real pseudo-terminal, with an emulator that shows what a user would see."""

import contextlib
import fcntl
import os
import pty
import re
import select
import signal
import struct
import subprocess
import sys
import termios
import time
from pathlib import Path

import pyte

TTSWATCH = str(Path(sys.executable).with_name("ttswatch"))
PATIENCE = 30  # seconds; only a failing test waits this long
_TITLES = re.compile(rb"\x1b\][^\x07\x1b]*(?:\x07|\x1b\\)")
_UNKNOWN_TO_PYTE = re.compile(rb"\x1b\[[<>=][0-9;]*u|\x1b\[\?[0-9;]*\$p")


def eventually(condition, describe=lambda: ""):
    deadline = time.monotonic() + PATIENCE
    while not (result := condition()):
        assert time.monotonic() < deadline, describe()
        time.sleep(0.02)
    return result


def count_bells(output):
    return _TITLES.sub(b"", output).count(b"\x07")


class Terminal:
    def __init__(self, *command, size=(120, 35), cwd=None):
        self._master, slave = pty.openpty()
        self._screen = pyte.Screen(*size)
        self._stream = pyte.ByteStream(self._screen)
        self.output = b""
        self._set_size(*size)
        self.process = subprocess.Popen(
            [str(part) for part in command],
            stdin=slave,
            stdout=slave,
            stderr=slave,
            cwd=cwd,
            env={name: value for name, value in os.environ.items() if name not in ("COLUMNS", "LINES")}
            | {"TERM": "xterm-256color", "LC_ALL": "C.UTF-8"},
            start_new_session=True,
            preexec_fn=lambda: fcntl.ioctl(0, termios.TIOCSCTTY),
        )
        self._name = os.ttyname(slave)
        os.close(slave)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        with contextlib.suppress(ProcessLookupError):
            os.killpg(self.process.pid, signal.SIGKILL)
        self.process.wait()
        self.hang_up()

    def hang_up(self):
        if self._master is not None:
            os.close(self._master)
            self._master = None

    @property
    def text(self):
        with contextlib.suppress(OSError):
            while select.select([self._master], [], [], 0)[0] and (data := os.read(self._master, 1 << 16)):
                self.output += data
                self._stream.feed(_UNKNOWN_TO_PYTE.sub(b"", data))
        return "\n".join(self._screen.display)

    @property
    def bells(self):
        return self.text and count_bells(self.output)

    def see(self, pattern):
        return eventually(lambda: re.search(pattern, self.text), lambda: f"no {pattern!r} in\n{self.text}")

    def hear(self, bells):
        eventually(lambda: self.bells >= bells, lambda: f"{self.bells} bells, not {bells}\n{self.text}")

    def type(self, keys):
        os.write(self._master, keys.encode())

    def stop_reading(self):
        """As a dead link does: from now on every write to the terminal blocks."""
        slave = os.open(self._name, os.O_RDWR | os.O_NOCTTY)
        termios.tcflow(slave, termios.TCOOFF)
        os.close(slave)

    def local_modes(self):
        return termios.tcgetattr(self._master)[3]

    def resize(self, columns, rows):
        self._screen.resize(rows, columns)
        self._set_size(columns, rows)

    def exit_status(self):
        eventually(lambda: self.text and self.process.poll() is not None, lambda: self.text)
        return self.process.returncode

    def _set_size(self, columns, rows):
        fcntl.ioctl(self._master, termios.TIOCSWINSZ, struct.pack("HHHH", rows, columns, 0, 0))

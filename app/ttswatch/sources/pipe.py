"""`python train.py 2>&1 | ttswatch -`."""

import os
import shlex
import subprocess
import sys
from pathlib import Path

from ttswatch.sources.source import RunFiles, Source
from ttswatch.sources.spool import new_spool

_DRAIN = Path(__file__).with_name("drain.py")


class PipeSource(Source):
    """A detached process holds the pipe's reading end, so nothing that happens to ttswatch can break it."""

    label = "-"

    def __init__(self, descriptor: int = 0, keep_spool: bool = True) -> None:
        self._keep_spool = keep_spool
        self._spool = new_spool("pipe")
        with self._spool.open("ab") as spool:
            self._drain = subprocess.Popen(
                [sys.executable, "-I", "-S", _DRAIN],
                stdin=descriptor,
                stdout=spool,
                stderr=subprocess.DEVNULL,
                start_new_session=True,
                creationflags=getattr(subprocess, "DETACHED_PROCESS", 0),
            )

    def locate(self) -> RunFiles:
        return RunFiles("pipe", self.label, (self._spool,))

    def writer_ended(self) -> bool:
        return self._drain.poll() is not None

    def wait_for_everything(self) -> None:
        self._drain.wait()

    def close(self) -> str | None:
        again = f"ttswatch {shlex.quote(str(self._spool))}"
        if not self.writer_ended():
            return f"The training goes on, and its output is still being saved. To watch it again: {again}"
        if self._keep_spool and self._spool.exists() and self._spool.stat().st_size:
            return f"The output is saved. To see it again: {again}"
        self._spool.unlink(missing_ok=True)
        return None


def give_keyboard_back() -> None:
    """Put the terminal on standard input, where a pipe was: a dashboard would read the pipe as keys."""
    terminal = os.open("CONIN$" if os.name == "nt" else os.ctermid(), os.O_RDWR)
    os.dup2(terminal, 0)
    os.close(terminal)

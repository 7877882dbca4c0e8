"""`python train.py 2>&1 | ttswatch -`, and any capture that is opened again by its path."""

import shlex
import signal
from pathlib import Path

from ttslog.events import Outcome
from ttswatch.run.surroundings import Exit
from ttswatch.sources import SIGNALLED
from ttswatch.sources.capture import Capture
from ttswatch.sources.source import Outside, RunFiles, Source
from ttswatch.sources.spool import delete_spool

_ADVICE = {
    "SIGKILL": "If nobody killed it, the kernel did, when RAM ran out: dmesg shows that. Use fewer loader workers.",
    "SIGSEGV": "Native code failed. Start it with PYTHONFAULTHANDLER=1 to see where.",
    "SIGBUS": "Shared memory may have run out; a container's /dev/shm is small by default.",
}


class CaptureSource(Source):
    def __init__(self, capture: Capture, label: str) -> None:
        self.capture, self.label = capture, label
        self._name = Path(label).name

    def locate(self) -> RunFiles:
        return RunFiles(self._name, self.label, (self.capture.log,))

    def observe(self) -> Outside:
        status = self.capture.status if self.capture.ended() else None
        return Outside(exit=None if status is None else explain_exit(status))

    def find_named(self, folder: str) -> Path | None:
        return super().find_named(str(self.capture.folder / folder) if self.capture.folder else folder)

    def writer_ended(self) -> bool:
        return self.capture.ended()


class PipeSource(CaptureSource):
    def __init__(self, capture: Capture, keep_spool: bool = True) -> None:
        super().__init__(capture, "-")
        self._name, self._keep_spool = "pipe", keep_spool

    def wait_for_everything(self) -> None:
        self.capture.wait()

    def close(self) -> str | None:
        spool = self.capture.log
        if not self.writer_ended():
            return self.capture.goes_on()
        if self._keep_spool and spool.exists() and spool.stat().st_size:
            return f"The output is saved. To see it again: ttswatch {shlex.quote(str(spool))}"
        delete_spool(spool)
        return None


def explain_exit(status: int) -> Exit:
    """`status` is negative for a signal."""
    if status == 0:
        return Exit(Outcome.FINISHED, "it exited with status 0")
    names = {each.value: each.name for each in signal.Signals}
    name = names.get(-status if status < 0 else status - SIGNALLED, f"signal {-status}")
    reason = f"it was ended by {name}" if status < 0 else f"it exited with status {status}"
    if name == "SIGINT":
        return Exit(Outcome.INTERRUPTED, "it was interrupted")
    if name in ("SIGTERM", "SIGHUP"):
        return Exit(Outcome.UNEXPLAINED, reason, "If nobody stopped it, a scheduler or a shutdown did.")
    return Exit(Outcome.CRASHED, reason, _ADVICE.get(name, ""))

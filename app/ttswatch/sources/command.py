"""`ttswatch -- python train.py`."""

import signal
from collections.abc import Sequence
from pathlib import PurePath

from ttslog.events import Outcome
from ttswatch.run.surroundings import Exit
from ttswatch.sources.capture import Capture
from ttswatch.sources.pipe import CaptureSource
from ttswatch.sources.source import Outside


class CommandSource(CaptureSource):
    """It is known by its capture file and its script: the arguments may hold a token, and reports get passed on."""

    ends_with_log = False

    def __init__(self, capture: Capture, command: Sequence[str]) -> None:
        super().__init__(capture, str(capture.log))
        self._name = PurePath(next((word for word in command if word.endswith((".py", ".sh"))), command[0])).name
        self.has_history = not capture.is_new
        self.is_ruined = False
        self.stopped_because: str | None = None

    def stop(self, signal_number: int, because: str) -> None:
        self.stopped_because = because
        self.capture.send_signal(signal_number, group=True)

    def stop_by_hand(self) -> None:
        """As Ctrl-C would, so that the trainer saves; unless saving would push a good checkpoint out for a bad one."""
        self.stop(signal.SIGTERM if self.is_ruined else signal.SIGINT, "it was stopped by hand")

    def observe(self) -> Outside:
        outside = super().observe()
        if outside.exit and self.stopped_because:
            return Outside(Exit(Outcome.INTERRUPTED, self.stopped_because))
        return outside

    def wait_for_everything(self) -> None:
        self.capture.wait()

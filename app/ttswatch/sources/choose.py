"""From what the user typed to a source."""

import os
import re
from pathlib import Path

from ttslog.events import UnreadableError
from ttswatch.sources.capture import Capture, capture_at, capture_if_pipe
from ttswatch.sources.local import LocalSource
from ttswatch.sources.pipe import CaptureSource, PipeSource
from ttswatch.sources.source import Source

_SLURM = "slurm:"
_DRIVE = re.compile(r"[A-Za-z]:")
_HOST = re.compile(r"[^/\\:]+:|(?:[^/\\:]+@)?\[[^/\]]+\]:")


def open_source(name: str | None, live: bool, piped: Capture | None = None) -> Source:
    """No name means the demo. `piped` is the capture of the pipe that `name` stands for, if already begun."""
    try:
        if name is None:
            from ttswatch.sources.demo import DemoSource

            return DemoSource()
        if piped := piped or capture_if_pipe(name):
            return PipeSource(piped, keep_spool=live)
        if name == "-":
            raise UnreadableError("nothing is piped in; try: python train.py 2>&1 | ttswatch -")
        if _HOST.match(name) and not _DRIVE.match(name) and not os.path.lexists(name):
            return _open_elsewhere(name)
        if Path(name).is_char_device():
            raise UnreadableError("a device, not a training log")
        if capture := capture_at(Path(name)):
            return CaptureSource(capture, name)
    except OSError as error:
        where = f" ({error.filename})" if error.filename not in (None, name) else ""
        raise UnreadableError(f"{(error.strerror or 'unreadable').lower()}{where}") from None
    return LocalSource(name)


def _open_elsewhere(name: str) -> Source:
    if name.startswith(_SLURM):
        from ttswatch.sources.slurm.source import SlurmSource

        return SlurmSource(name, name.removeprefix(_SLURM))
    from ttswatch.sources.ssh.source import SshSource

    return SshSource(name)

"""From what the user typed to a source."""

import os
from pathlib import Path

from ttslog.events import UnreadableError
from ttswatch.sources.local import LocalSource
from ttswatch.sources.source import Source


def open_source(name: str | None, live: bool) -> Source:
    """No name means the demo."""
    try:
        if name is None:
            from ttswatch.sources.demo import DemoSource

            return DemoSource()
        if name == "-" or Path(name).is_fifo() or Path(name).is_char_device():
            return _open_pipe(name, live)
    except OSError as error:
        where = f" ({error.filename})" if error.filename not in (None, name) else ""
        raise UnreadableError(f"{(error.strerror or 'unreadable').lower()}{where}") from None
    return LocalSource(name)


def _open_pipe(name: str, live: bool) -> Source:
    from ttswatch.sources.pipe import PipeSource, give_keyboard_back

    if name != "-" and not Path(name).is_fifo():
        raise UnreadableError("a device, not a training log")
    descriptor = 0 if name == "-" else os.open(name, os.O_RDONLY)
    if os.isatty(descriptor):
        raise UnreadableError("nothing is piped in; try: python train.py 2>&1 | ttswatch -")
    source = PipeSource(descriptor, keep_spool=live)
    if live:
        give_keyboard_back()
    return source

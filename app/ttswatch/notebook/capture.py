"""Copies what a cell prints to a spool file, and leaves the output itself as it was."""

import contextlib
from collections.abc import Iterable
from io import FileIO
from pathlib import Path
from typing import Any

from ttswatch.sources.spool import new_spool


class Capture:
    def __init__(self) -> None:
        self._file: FileIO | None = None
        self._undo = contextlib.ExitStack()
        self._mid_line: object = None  # the stream whose line is unfinished

    def open(self) -> Path:
        path = new_spool("cell")
        self._file = self._undo.enter_context(FileIO(path, "a"))
        return path

    def attach(self, streams: Iterable[Any], publisher: Any) -> None:
        """The streams are changed, not replaced: a logger made by an earlier cell, as Coqui's is, holds on to them."""
        for stream in {id(stream): stream for stream in streams}.values():
            self._tee(stream)
        if hasattr(publisher, "register_hook"):
            publisher.register_hook(self._displayed)
            self._undo.callback(publisher.unregister_hook, self._displayed)

    def write(self, text: str, stream: object = "other") -> None:
        """Lines of two streams are never run together. With the disk full, losing the copy beats ending the cell."""
        with contextlib.suppress(Exception):
            if self._file and text:
                parting = "" if self._mid_line in (None, stream) else "\n"
                self._mid_line = None if text.endswith("\n") else stream
                self._file.write((parting + text).encode(errors="replace"))

    def close(self) -> None:
        with contextlib.suppress(Exception):
            self._undo.close()

    def _tee(self, stream: Any) -> None:
        write = stream.write

        def copying_write(text: str) -> object:
            written = write(text)
            self.write(text, stream)
            return written

        if "write" in vars(stream):
            self._undo.callback(setattr, stream, "write", write)
        else:
            self._undo.callback(vars(stream).pop, "write", None)
        stream.write = copying_write

    def _displayed(self, message: dict[str, Any]) -> dict[str, Any]:
        """A notebook's progress bar is no stream, and is all that tells how many epochs Colab's Tacotron2 has."""
        with contextlib.suppress(KeyError):
            if message["msg_type"] == "display_data":
                self.write(f"{message['content']['data']['text/plain']}\n")
        return message

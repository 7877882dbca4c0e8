"""Reads a stream's text back by position: the one exception to the one-way flow."""

from bisect import bisect_right
from pathlib import Path
from typing import NamedTuple

from ttslog.text import TextDecoder

_BYTES_PER_BOOKMARK = 1 << 18


class _Bookmark(NamedTuple):
    offset: int
    decoder: TextDecoder


class RawText:
    """A sparse index from positions in the cleaned text to offsets in the file. Safe to read from any thread."""

    def __init__(self, path: Path) -> None:
        self.document: str | None = None  # the whole text, for a format that is read whole
        self._path = path
        self._bookmarks: list[_Bookmark] = []

    def bookmark(self, offset: int, decoder: TextDecoder) -> None:
        if offset == 0:
            self._bookmarks = []
        if not self._bookmarks or offset - self._bookmarks[-1].offset >= _BYTES_PER_BOOKMARK:
            self._bookmarks.append(_Bookmark(offset, decoder.fork()))

    def read(self, start: int, end: int) -> str:
        """Empty if that part of the log is no longer in the file."""
        if self.document is not None:
            return self.document[start:end]
        bookmarks = self._bookmarks
        index = bisect_right(bookmarks, start, key=lambda bookmark: bookmark.decoder.position) - 1
        if index < 0:
            return ""
        decoder = bookmarks[index].decoder.fork()
        base, text = decoder.position, ""
        try:
            with self._path.open("rb") as file:
                file.seek(bookmarks[index].offset)
                while decoder.position < end and (data := file.read(_BYTES_PER_BOOKMARK)):
                    text += decoder.feed(data)
        except OSError:
            return ""
        return (text + decoder.peek())[start - base : end - base]

"""Reads a stream's text back by position: the one exception to the one-way flow."""

from bisect import bisect_right
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from ttslog.text import TextDecoder

_BYTES_PER_BOOKMARK = 1 << 18
_LARGEST_BLOCK = 1 << 21  # of the last one, while the monitor has yet to get to the file's end
_BLOCKS_HELD = 4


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

    @property
    def extent(self) -> range:
        """The positions that can be read. They do not start at 0 once the file has been rotated."""
        bookmarks = self._bookmarks
        if self.document is not None or not bookmarks:
            return range(len(self.document or ""))
        start, text = self._block(bookmarks, len(bookmarks) - 1)
        return range(bookmarks[0].decoder.position, start + len(text)) if self._path.exists() else range(0)

    def read(self, start: int, end: int) -> str:
        """Empty if that part of the log is no longer in the file."""
        parts: list[str] = []
        for base, text in self.blocks(start):
            if base > start and not parts:
                break
            parts.append(text[max(0, start - base) : max(0, end - base)])
            if base + len(text) >= end:
                break
        return "".join(parts)

    def blocks(self, position: int, backwards: bool = False) -> Iterator[tuple[int, str]]:
        """The text piece by piece, each with its position, from the piece that holds `position`."""
        if self.document is not None:
            yield 0, self.document
            return
        bookmarks = self._bookmarks
        index = max(0, bisect_right(bookmarks, position, key=lambda bookmark: bookmark.decoder.position) - 1)
        while 0 <= index < len(bookmarks):
            yield self._block(bookmarks, index)
            index += -1 if backwards else 1

    def _block(self, bookmarks: list[_Bookmark], index: int) -> tuple[int, str]:
        bookmark, following = bookmarks[index], bookmarks[index + 1 : index + 2]
        try:
            end = following[0].offset if following else min(self._path.stat().st_size, bookmark.offset + _LARGEST_BLOCK)
            return bookmark.decoder.position, _decoded(self._path, bookmark, end, not following)
        except OSError:
            return bookmark.decoder.position, ""


@lru_cache(_BLOCKS_HELD)
def _decoded(path: Path, bookmark: _Bookmark, end: int, last: bool) -> str:
    decoder = bookmark.decoder.fork()
    with path.open("rb") as file:
        file.seek(bookmark.offset)
        text = decoder.feed(file.read(max(0, end - bookmark.offset)))
    return text + decoder.peek() if last else text

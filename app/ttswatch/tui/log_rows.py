"""A log of any size as rows of a given width, and a search through it. Only a few pages are ever in memory."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterator
from typing import NamedTuple

from rich.cells import chop_cells

from ttslog.text import record_start
from ttswatch.run.phrases import plain
from ttswatch.sources.rawtext import RawText

_PAGE = 1 << 13
_PIECES = re.compile(r"[^\n]*\n|[^\n]+")


class Row(NamedTuple):
    position: int
    text: str


class LogRows:
    """Pages start at fixed places, so rows break alike going up or down, even in a log that is all one line."""

    def __init__(self, raw: RawText, width: int) -> None:
        self._raw, self._width = raw, max(2, width)
        self.extent = raw.extent

    def onward(self, position: int) -> Iterator[Row]:
        """From the row that holds `position`."""
        page, rows, index = self._locate(position)
        yield from rows[index:]
        for later in range(page + 1, self.extent.stop // _PAGE + 1):
            yield from self._rows(later)

    def before(self, position: int) -> Iterator[Row]:
        """Upwards, from the row above the one that holds `position`."""
        page, rows, index = self._locate(position)
        yield from reversed(rows[:index])
        for earlier in reversed(range(self.extent.start // _PAGE, page)):
            yield from reversed(self._rows(earlier))

    def _locate(self, position: int) -> tuple[int, list[Row], int]:
        position = max(self.extent.start, min(position, self.extent.stop - 1))
        page = position // _PAGE + (position >= self._start(position // _PAGE + 1))
        rows = self._rows(page)
        return page, rows, max(0, bisect_right(rows, position, key=lambda row: row.position) - 1)

    def _start(self, page: int) -> int:
        mark = page * _PAGE
        if not self.extent.start < mark <= self.extent.stop:
            return max(self.extent.start, min(mark, self.extent.stop))
        earlier = max(self.extent.start, mark - _PAGE // 2)
        cut = record_start(self._raw.read(earlier, mark), mark - earlier)
        return earlier + cut if cut else mark

    def _rows(self, page: int) -> list[Row]:
        start, rows = self._start(page), []
        for line in _PIECES.finditer(self._raw.read(start, self._start(page + 1))):
            position = start + line.start()
            for text in _wrap(plain(line[0].removesuffix("\n")), self._width):
                rows.append(Row(position, text))
                position += len(text)
        return rows


def _wrap(line: str, width: int) -> Iterator[str]:
    """At a record's start or else a space, where there is one. No character is lost, so positions hold."""
    while True:
        head = line[:width] if line[:width].isascii() else chop_cells(line[: 2 * width], width)[0] or line[0]
        if len(head) == len(line):
            yield line
            return
        record, space = record_start(head, len(head)), head.rfind(" ") + 1
        cut = record if head[:record].strip() else space if space > width // 2 else len(head)
        yield line[:cut]
        line = line[cut:]


def pattern_for(typed: str) -> re.Pattern[str]:
    return re.compile(re.escape(typed), re.IGNORECASE if typed == typed.lower() else 0)


def search(raw: RawText, typed: str, start: int, backwards: bool, go_on: Callable[[int], bool]) -> int | None:
    """The first match at or after `start`, or the last before it. `go_on` is told how far the search has come."""
    pattern, seam = pattern_for(typed), len(typed) - 1
    neighbour = ""
    for base, text in raw.blocks(start, backwards):
        if not go_on(base):
            return None
        if backwards:
            text, neighbour = text + (neighbour or raw.read(base + len(text), base + len(text) + seam)), text[:seam]
        else:
            base, text, neighbour = base - len(neighbour), neighbour + text, text[len(text) - seam :]
        if typed not in (text.lower() if pattern.flags & re.IGNORECASE else text):  # far quicker than the pattern
            continue
        if backwards:
            found = [match.start() for match in pattern.finditer(text, 0, max(0, start - base + seam))]
            if found:
                return base + found[-1]
        elif match := pattern.search(text, max(0, start - base)):
            return base + match.start()
    return None

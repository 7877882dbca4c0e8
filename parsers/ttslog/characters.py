"""Text as an array, read at thousands of places at once. A regex makes an object per value, which costs far more."""

from typing import Any

import numpy as np

from ttslog.events import Bools, Floats, Ints

_WIDTHS = 32, 512  # of a number: the second holds 1e308 written out in full
_MARGIN = _WIDTHS[-1] + 64  # of NULs, which a negative offset reaches too
_MOST_SPACES = 8
_STAMP = b"0000-00-00 00:00:00"
_WORD = 8
_MIXER = np.uint64(0x9E3779B97F4A7C15)
_Bytes = np.ndarray[tuple[int, ...], np.dtype[np.uint8]]


class Characters:
    """Offsets are those of the text, since any character outside ASCII becomes one question mark."""

    def __init__(self, text: str) -> None:
        self._data = text.encode("ascii", "replace") + bytes(_MARGIN)
        self._codes = np.frombuffer(self._data, np.uint8)

    def find(self, one: str, other: str) -> Ints:
        """The offsets of these two characters."""
        return np.flatnonzero((self._codes == ord(one)) | (self._codes == ord(other)))

    def is_at(self, offsets: Ints, literal: str) -> Bools:
        found: Bools = self._codes.take(offsets + (len(literal) - 1)) == ord(literal[-1])
        if literal[:-1] and found.any():
            kind = f"u{len(literal)}" if len(literal) in (2, 4, 8) else f"S{len(literal)}"
            found[found] = self._read(offsets[found], kind) == np.frombuffer(literal.encode(), kind)
        return found

    def is_one_of(self, offsets: Ints, characters: str) -> Bools:
        table = np.zeros(256, bool)
        table[list(characters.encode())] = True
        return table.take(self._codes.take(offsets))

    def past_spaces(self, offsets: Ints) -> Ints:
        for _ in range(_MOST_SPACES):
            if not (blank := self.is_at(offsets, " ")).any():
                break
            offsets = offsets + blank
        return offsets

    def numbers(self, starts: Ints, widths: tuple[int, ...] = _WIDTHS) -> tuple[Floats, Ints]:
        """The values, and where each ends: at a space, a bracket, a comma or a slash. One that is none ends at -1."""
        cells = self._cells(starts, widths[0])
        lengths = ((cells <= ord(")")) | (cells == ord(",")) | (cells == ord("/"))).argmax(axis=1)
        plausible = self.is_one_of(starts, "0123456789+-ni")
        lengths *= plausible
        _cut(cells, lengths)
        cells[lengths == 0, 0] = ord("0")
        values, readable = _converted(cells.view(f"S{widths[0]}").ravel())
        ends = np.where(readable & (lengths > 0), starts + lengths, -1)
        if widths[1:] and len(long := np.flatnonzero(plausible & (lengths == 0))):
            values[long], ends[long] = self.numbers(starts[long], widths[1:])
        return values, ends

    def times(self, starts: Ints) -> Floats:
        """Zoneless timestamps as seconds, or NaN. numpy's own reader crashes the process on a bad one."""
        digits = self._cells(starts, len(_STAMP)).T - np.frombuffer(_STAMP, np.uint8)[:, None]
        whole = (digits <= np.where(np.frombuffer(_STAMP, np.uint8) == ord("0"), 9, 0)[:, None]).all(axis=0)
        century, year, month, day, hour, minute, second = (
            10 * digits[place].astype(np.int64) + digits[place + 1] for place in (0, 2, 5, 8, 11, 14, 17)
        )
        whole &= (month > 0) & (month <= 12) & (day > 0) & (day <= 31) & (hour < 24) & (minute < 60) & (second <= 60)
        months = ((100 * century + year - 1970) * 12 + month - 1).astype("datetime64[M]")
        days = months.astype("datetime64[D]").astype(np.int64) + day - 1
        return np.where(whole, ((days * 24 + hour) * 60 + minute) * 60 + second, np.nan)

    def kinds(self, starts: Ints, ends: Ints) -> tuple[list[str], Ints]:
        """The distinct texts, in the order in which they first come, and which of them each one is."""
        lengths = ends - starts
        cells = self._cells(starts, -(-int(lengths.max(initial=1)) // _WORD) * _WORD)
        _cut(cells, lengths)
        hashes = np.zeros(len(starts), np.uint64)
        for word in cells.view(np.uint64).T:
            hashes = (hashes ^ word) * _MIXER
            hashes ^= hashes >> np.uint64(32)
        ordered = np.sort(hashes)
        distinct = np.append(ordered[:1], ordered[1:][ordered[1:] != ordered[:-1]])
        which, firsts = distinct.searchsorted(hashes), np.full(len(distinct), len(starts))
        np.minimum.at(firsts, which, np.arange(len(starts)))
        order = firsts.argsort()
        texts = [self._data[starts[first] : ends[first]].decode() for first in firsts[order].tolist()]
        return texts, order.argsort().take(which)

    def _read(self, offsets: Ints, kind: str) -> np.ndarray[Any, Any]:
        count = len(self._data) - np.dtype(kind).itemsize + 1
        found: np.ndarray[Any, Any] = np.ndarray(count, kind, self._data, strides=1)[offsets]
        return found

    def _cells(self, starts: Ints, width: int) -> _Bytes:
        """A row of characters from each start."""
        return self._read(starts, f"V{width}").view(np.uint8).reshape(-1, width)


def _cut(cells: _Bytes, lengths: Ints) -> None:
    masks = np.tri(cells.shape[1] + 1, cells.shape[1], -1, np.uint8)
    cells *= masks.take(lengths, axis=0)


def _converted(texts: np.ndarray[Any, Any]) -> tuple[Floats, Bools]:
    """And which could be. numpy refuses a whole array for one bad text, so that one is looked for by halves."""
    try:
        with np.errstate(over="ignore"):
            return texts.astype(np.float64), np.ones(len(texts), bool)
    except ValueError:
        if len(texts) == 1:
            return np.zeros(1), np.zeros(1, bool)
    values, readable = zip(*map(_converted, np.array_split(texts, 2)), strict=True)
    return np.concatenate(values), np.concatenate(readable)

"""Append-only columns of records."""

from __future__ import annotations

import copy
import mmap
from typing import Any, Generic, TypeVar

import numpy as np

from ttslog.events import Column, Floats, Ints, Records

_Scalar = TypeVar("_Scalar", bound=np.generic)
_FEWEST_MAPPED_ROWS = 1 << 13


def _room(length: int, dtype: np.dtype[Any]) -> np.ndarray[Any, Any]:
    """Mapped pages take no memory until they are written, and go back to the system when they are outgrown."""
    if length < _FEWEST_MAPPED_ROWS:
        return np.empty(length, dtype)
    return np.frombuffer(mmap.mmap(-1, length * dtype.itemsize, access=mmap.ACCESS_COPY), dtype)


class _Buffer(Generic[_Scalar]):
    def __init__(self, dtype: type[_Scalar], blank: float, length: int = 0) -> None:
        self._blank = blank
        self._array: np.ndarray[tuple[int, ...], np.dtype[_Scalar]] = np.full(length, blank, dtype)

    def write(self, start: int, end: int, values: np.ndarray[Any, Any] | None) -> None:
        if end > len(self._array):
            grown = _room(2 * end + 64, self._array.dtype)
            grown[:start] = self._array[:start]
            self._array = grown
        self._array[start:end] = self._blank if values is None else values

    def view(self, length: int) -> np.ndarray[tuple[int, ...], np.dtype[_Scalar]]:
        view = self._array[:length]
        view.flags.writeable = False
        return view


class Table:
    """The train or the eval records of one stream, abandoned branches included."""

    def __init__(self) -> None:
        self._length = 0
        self._steps = _Buffer(np.int64, 0)
        self._positions = _Buffer(np.int64, 0)
        self._times = _Buffer(np.float64, np.nan)
        self._metrics: dict[str, tuple[_Buffer[np.float64], _Buffer[np.bool_], _Buffer[np.bool_]]] = {}

    def __len__(self) -> int:
        return self._length

    @property
    def steps(self) -> Ints:
        return self._steps.view(self._length)

    @property
    def positions(self) -> Ints:
        return self._positions.view(self._length)

    @property
    def times(self) -> Floats:
        return self._times.view(self._length)

    @property
    def names(self) -> list[str]:
        return list(self._metrics)

    def column(self, name: str) -> Column:
        values, present, spoiled_mean = self._metrics[name]
        return Column(values.view(self._length), present.view(self._length), spoiled_mean.view(self._length))

    def append(self, records: Records) -> None:
        start, end = self._length, self._length + len(records.steps)
        self._steps.write(start, end, records.steps)
        self._positions.write(start, end, records.positions)
        self._times.write(start, end, records.times)
        for name in records.columns:
            if name not in self._metrics:
                blank = _Buffer(np.float64, np.nan, start), _Buffer(np.bool_, 0, start), _Buffer(np.bool_, 0, start)
                self._metrics[name] = blank
        for name, (values, present, spoiled_mean) in self._metrics.items():
            column = records.columns.get(name)
            values.write(start, end, column.values if column else None)
            present.write(start, end, column.present if column else None)
            spoiled_mean.write(start, end, column.spoiled_mean if column else None)
        self._length = end

    def fork(self) -> Table:
        """A copy at no cost per row. Rows appended to it lie in shared spare room, until this table next grows."""
        twin = copy.copy(self)
        twin._steps, twin._positions = copy.copy(self._steps), copy.copy(self._positions)
        twin._times = copy.copy(self._times)
        twin._metrics = {
            name: (copy.copy(values), copy.copy(present), copy.copy(spoiled))
            for name, (values, present, spoiled) in self._metrics.items()
        }
        return twin

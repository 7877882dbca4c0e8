"""Every block in a piece of text, as columns: a heading, and the `| > name: value  (mean)` lines under it."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ttslog.characters import Characters
from ttslog.events import MOST_METRICS, Bools, Column, Floats, Ints, Records
from ttslog.values import LARGEST_COUNT

LONGEST_BLOCK = 1 << 14
_LONGEST_NAME = 100
_NAME = re.compile(r"[\w-]+", re.ASCII)
_TIME = len("> TIME: 2000-01-01 00:00:00 -- STEP")


class _Headings(NamedTuple):
    """`> TIME: t -- STEP: index/total -- GLOBAL_STEP: step`, of which old versions print no time."""

    starts: Ints
    indexes: Ints
    totals: Ints
    steps: Ints
    times: Floats


class _Fields(NamedTuple):
    starts: Ints
    kinds: Ints  # indexes into the names
    values: Floats
    spoiled_means: Bools
    blocks: Ints  # where the heading above each starts


class Blocks:
    """A block runs to the next step's heading or the next of the `markers`, which are offsets."""

    def __init__(self, text: str, markers: Sequence[int]) -> None:
        characters = Characters(text)
        signs = characters.find(">", ":")
        self.headings, garbled_headings = _find_headings(characters, signs)
        boundaries = np.sort(np.concatenate([[-LONGEST_BLOCK], np.array(markers, np.int64), self.headings.starts]))
        self._names, fields, readable = _find_fields(characters, signs, boundaries)
        self._fields = fields if readable.all() else _Fields._make(column[readable] for column in fields)
        under = fields.blocks[~readable]
        garbled = fields.starts[~readable][
            self.headings.starts.searchsorted(under + 1) > self.headings.starts.searchsorted(under)
        ]
        self.garbled: Ints = np.concatenate([garbled_headings, garbled])

    def values_under(self, start: int) -> dict[str, float]:
        first, stop = self._fields.blocks.searchsorted((start, start + 1))
        names = (self._names[kind] for kind in self._fields.kinds[first:stop].tolist())
        return dict(zip(names, self._fields.values[first:stop].tolist(), strict=True))

    def steps(self, position: int) -> tuple[Records, Ints]:
        """A record for each step's heading that has a value under it, and which heading that is."""
        fields, headings = self._fields, self.headings
        firsts, stops = (fields.blocks.searchsorted(headings.starts + shift) for shift in (0, 1))
        filled = np.flatnonzero(stops > firsts)
        counts = (stops - firsts)[filled]
        rows = np.repeat(np.arange(len(filled)), counts)
        own = np.arange(len(rows)) + (firsts[filled] - (counts.cumsum() - counts)).take(rows)
        kinds, shape = fields.kinds.take(own), (len(self._names), len(filled))
        table = Column(np.full(shape, np.nan), np.zeros(shape, bool), np.zeros(shape, bool))
        cells = kinds * len(filled) + rows
        for column, values in zip(table, (fields.values[own], True, fields.spoiled_means[own]), strict=True):
            column.ravel()[cells] = values
        used = np.flatnonzero(table.present.any(axis=1)).tolist()
        columns = {self._names[kind]: Column(*(part[kind] for part in table)) for kind in used}
        places = headings.steps[filled], headings.starts[filled] + position, headings.times[filled]
        return Records("train", *places, columns), filled


def _find_headings(characters: Characters, signs: Ints) -> tuple[_Headings, Ints]:
    """And the offsets of those that are garbled."""
    which = np.flatnonzero(characters.is_at(signs - len("BAL_STEP"), "BAL_STEP"))
    last, first = signs[which], signs[which - 1]
    indexes, slashes = characters.numbers(first + 2)
    totals, dashes = characters.numbers(slashes + 1)
    steps, ends = characters.numbers(last + 2)
    timed = characters.is_at(first - _TIME, "> TIME: ") & characters.is_at(first - len(" -- STEP"), " -- STEP")
    whole = (timed | characters.is_at(first - len("> STEP"), "> STEP")) & (ends > 0)
    whole &= characters.is_at(slashes, "/") & characters.is_at(dashes, " -- GLOBAL_STEP:")
    for count in (indexes, totals, steps):
        whole &= (count >= 0) & (count < LARGEST_COUNT)
    starts = (first - np.where(timed, _TIME, len("> STEP")))[whole]
    times = np.full(len(starts), np.nan)
    times[timed[whole]] = characters.times(starts[timed[whole]] + len("> TIME: "))
    epoch_ends = characters.is_at(last - len("sec -- GLOBAL_STEP"), "sec ")
    index, total, step = (count[whole].astype(np.int64) for count in (indexes, totals, steps))
    return _Headings(starts, index, total, step, times), last[~whole & ~epoch_ends]


def _find_fields(characters: Characters, signs: Ints, boundaries: Ints) -> tuple[list[str], _Fields, Bools]:
    """The names, the lines that belong to a block, and which of those have a value that can be read."""
    arrows, colons = signs[:-1], signs[1:]
    shaped = (colons - arrows - 2 <= _LONGEST_NAME) & characters.is_at(arrows - 2, "|")
    for offsets, character in ((arrows, ">"), (colons, ":"), (colons + 1, " ")):
        shaped &= characters.is_at(offsets, character)
    shaped &= colons - arrows > 2
    arrows, colons = arrows[shaped], colons[shaped]
    names, kinds = characters.kinds(arrows + 2, colons)
    blocks = np.repeat(boundaries, np.diff(arrows.searchsorted(boundaries), append=len(arrows)))
    belongs = np.array([bool(_NAME.fullmatch(name)) for name in names], bool).take(kinds)
    belongs &= (arrows - blocks < LONGEST_BLOCK) & ~_follows_a_step_block(names, kinds, blocks)
    if not belongs.all():
        arrows, colons, kinds, blocks = arrows[belongs], colons[belongs], kinds[belongs], blocks[belongs]
    starts = characters.past_spaces(colons + 2)
    starts += len("tensor(") * characters.is_at(starts, "tensor(")
    values, ends = characters.numbers(starts)
    # A number must be followed by something, or it may be half written: `1.2` of `1.2e-05`.
    readable = characters.is_one_of(ends, " \n\t,)") & (kinds < MOST_METRICS)
    means = characters.past_spaces(ends + 1)
    spoiled = characters.is_at(means, "(nan") | characters.is_at(means, "(inf") | characters.is_at(means, "(-inf")
    return names[:MOST_METRICS], _Fields(arrows, kinds, values, spoiled, blocks), readable


def _follows_a_step_block(names: list[str], kinds: Ints, blocks: Ints) -> Bools:
    """A step block ends at `loader_time` (in Mozilla's, at the rates after it). Settings printed later look alike."""
    if "loader_time" not in names:
        return np.zeros(len(kinds), bool)
    ended = np.maximum.accumulate(np.where(kinds == names.index("loader_time"), blocks, -1))
    is_rate = np.array([name.startswith("current_lr") for name in names])
    follows: Bools = (np.append(-1, ended[:-1]) == blocks) & ~is_rate.take(kinds)
    return follows

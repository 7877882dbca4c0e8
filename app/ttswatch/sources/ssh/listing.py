"""Reads what `ls -ln` and `df -Pk` print on the far side."""

import calendar
import os
import re
import time
from typing import NamedTuple

_MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")
# GNU's ls is asked for seconds. POSIX's gives the minute, or for a file older than half a year only the day.
_ENTRY = re.compile(
    rf"(?P<type>[-d])\S+ +\d+ +\S+ +\S+ +(?P<size>\d+) +(?:(?P<seconds>\d+)|(?P<month>{'|'.join(_MONTHS)}) +"
    r"(?P<day>\d\d?) +(?:(?P<hour>\d\d?):(?P<minute>\d\d)|(?P<year>[1-9]\d{3}))) (?P<path>.+)"
)
_SPACE = re.compile(r" (\d+) +\d+ +(-?\d+) +\S+ /")
_DAY = 86400


class Entry(NamedTuple):
    is_folder: bool
    size: int
    modified: float  # on the far side's clock


def read_listing(data: bytes, now: float) -> dict[str, Entry]:
    """By path. `now` is the far side's time, which tells the year of a recent file."""
    found = filter(None, map(_ENTRY.fullmatch, os.fsdecode(data).split("\n")))
    return {
        each["path"].removeprefix("./"): Entry(each["type"] == "d", int(each["size"]), _modified(each, now))
        for each in found
    }


def read_free_bytes(line: str) -> int | None:
    """Some network mounts report no size at all, which is not a full disk."""
    found = _SPACE.search(line)
    return max(0, int(found[2])) * 1024 if found and int(found[1]) else None


def read_clock(data: bytes) -> float | None:
    found = re.match(rb"([1-9]\d{3})-(0[1-9]|1[012])-(\d\d) (\d\d):(\d\d):(\d\d)", data)
    return calendar.timegm(tuple(map(int, found.groups()))) if found else None


def _modified(entry: re.Match[str], now: float) -> float:
    """The end of the minute: a log must not look as if it had been quiet for longer than it has."""
    if entry["seconds"]:
        return float(entry["seconds"])
    day, hour, minute = (int(entry[part] or 0) for part in ("day", "hour", "minute"))
    moment = _MONTHS.index(entry["month"]) + 1, day, hour, minute, 59
    if entry["year"]:
        return calendar.timegm((int(entry["year"]), *moment))
    year = time.gmtime(now + _DAY).tm_year
    this_year = calendar.timegm((year, *moment))
    return this_year if this_year <= now + _DAY else calendar.timegm((year - 1, *moment))

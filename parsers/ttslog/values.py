"""Numbers and timestamps as logs print them."""

import math
import re
from datetime import datetime

COUNT = r"\d{1,15}"
LARGEST_COUNT = 1e15
NUMBER = r"[-+]?(?:\d+(?:\.\d*)?(?:e[-+]?\d+)?|nan|inf)"
ANY_NUMBER = r"[-+]?(?:(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][-+]?\d+)?|(?i:nan|inf(?:inity)?))"
TIMESTAMP = r"\d{4}-\d\d-\d\d \d\d:\d\d:\d\d"
_UNIX_EPOCH = datetime(1970, 1, 1)


def seconds(timestamp: str | None) -> float:
    """A zoneless timestamp as seconds, good for differences only; NaN if there is none."""
    if not timestamp:
        return math.nan
    try:
        return (datetime.fromisoformat(timestamp) - _UNIX_EPOCH).total_seconds()
    except ValueError:
        return math.nan


def is_shaped_like(number: str, earlier: str) -> bool:
    """Whether a number that ends the file is whole, to judge by the last one of its metric: as many decimals."""
    shapes = [re.sub(r"\d", "0", each.strip().partition(".")[2]) for each in (number, earlier)]
    return bool(shapes[0]) and shapes[0] == shapes[1]


def clock_seconds(duration: str) -> float:
    """`1:02:03.5` or `02:03`."""
    return sum(float(part) * 60.0**place for place, part in enumerate(reversed(duration.split(":"))))

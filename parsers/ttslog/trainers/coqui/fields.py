"""The `| > name: value  (mean)` lines of a block."""

import re
from functools import lru_cache

from ttslog.values import NUMBER

# A number must be followed by something, or it may be half written: `1.2` of `1.2e-05`.
_FIELD = re.compile(rf"\| > ([\w-]{{1,100}}): +(?:tensor\()?({NUMBER})(?=[\s,)])( +\(-?[ni])?", re.ASCII)
_ONE_LINE_FIELD = re.compile(rf"\b(\w{{1,100}}): ?({NUMBER})(?=\s)", re.ASCII)
_FULL_PRECISION = re.compile(r"\((?:tensor|-?\d+\.\d{6,}\))")

Fields = tuple[tuple[str, ...], list[str], list[str]]


def read_fields(text: str) -> Fields:
    """Names, values, and the names whose running mean is not finite."""
    parts = _FIELD.split(text)
    names = tuple(parts[1::4])
    count = _block_length(names)
    if count < len(names):
        names, parts = names[:count], parts[: count * 4 + 1]
    means = parts[3::4]
    spoiled = [name for name, mean in zip(names, means, strict=True) if mean] if any(means) else []
    return names, parts[2::4], spoiled


@lru_cache(256)
def _block_length(names: tuple[str, ...]) -> int:
    """A step block ends at `loader_time` (in Mozilla's, at the rates after it). Settings printed later look alike."""
    if "loader_time" not in names:
        return len(names)
    count = names.index("loader_time") + 1
    while count < len(names) and names[count].startswith("current_lr"):
        count += 1
    return count


def read_one_line_fields(line: str) -> dict[str, str]:
    return dict(_ONE_LINE_FIELD.findall(line))


def has_full_precision(text: str) -> bool:
    return bool(_FULL_PRECISION.search(text))


def has_rate_with_mean(text: str) -> bool:
    return bool(re.match(r"\s*\| > current_lr\w*: \S+ +\(", text))

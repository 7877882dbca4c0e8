"""Numbers, times and log text as people read them."""

import math
import re

_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def plain(text: str) -> str:
    """Text from a log or a file name, with nothing left in it that a terminal would act on."""
    return _UNPRINTABLE.sub(" ", text)


def number(value: float, digits: int = 4) -> str:
    """`-0.4636`, `2.1e-4`, `45,458`, `NaN`."""
    if not math.isfinite(value):
        return "NaN" if math.isnan(value) else str(value)
    if value and not 0.00999 < abs(value) < 1e6:
        mantissa, exponent = f"{value:.{min(digits, 3) - 1}e}".split("e")
        return f"{float(mantissa):g}e{int(exponent)}"
    return f"{value:,.0f}" if abs(value) >= 10**digits - 0.5 else f"{value + 0.0:.{digits}g}"


def duration(seconds: float) -> str:
    """In its two largest units: `4d 16h`, `3h 5m`, `12m`, `40s`."""
    minutes = int(seconds // 60)
    days, hours = minutes // 1440, minutes // 60 % 24
    if days:
        return f"{days:,}d {hours}h"
    if hours:
        return f"{hours}h {minutes % 60}m"
    return f"{minutes}m" if minutes else f"{max(0, int(seconds))}s"


def size(count: float) -> str:
    for unit in ("B", "kB", "MB", "GB"):
        if count < 999.5:
            return f"{count:.3g} {unit}"
        count /= 1000
    return f"{count:.3g} TB"


def counted(count: int, noun: str, plural: str = "") -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def sentences(*parts: str | None) -> str:
    return " ".join(part for part in parts if part)


def capitalised(phrase: str) -> str:
    return phrase[:1].upper() + phrase[1:]

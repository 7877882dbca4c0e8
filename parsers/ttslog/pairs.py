"""Lists of `name: value` or `name=value` on one line."""

import re
from functools import cached_property, lru_cache

from ttslog.values import NUMBER

REST_OF_LINE = r"([^\n]{0,4000}\n?)"  # with its line break, which shows that the last number is whole
INITIAL = r"[A-Za-z_](?<!\w\w)"  # a regex that opens with a set of characters is searched faster than one with \b
WORD = INITIAL + r"[\w/.-]{0,80}"
PHRASE = INITIAL + r"[^,:\n]{0,60}"

Fields = tuple[tuple[str, ...], list[str]]


class Pairs:
    """A number that nothing follows may be half written, unless it has all the `decimals` that its trainer prints."""

    def __init__(self, name: str, separator: str, decimals: int | None = None, number: str = NUMBER) -> None:
        whole = rf"|\Z(?:(?<=\.\d{{{decimals}}})|(?<=nan|inf))" if decimals else ""
        self._source = rf"({name}){separator}({number})(?=[\s,;|)\]}}]{whole})"

    @cached_property
    def _pattern(self) -> re.Pattern[str]:
        return re.compile(self._source, re.ASCII)

    def read(self, text: str) -> Fields:
        parts = self._pattern.split(text)
        return _trimmed(tuple(parts[1::3])), parts[2::3]

    def as_dict(self, text: str) -> dict[str, str | float]:
        return dict(zip(*self.read(text), strict=True))


@lru_cache(256)
def _trimmed(names: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(name.strip() for name in names)

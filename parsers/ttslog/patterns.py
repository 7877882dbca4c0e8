"""Regexes that are compiled, and searched for, only in text that could hold them."""

import re
from functools import cached_property

_LITERAL_START = re.compile(r"(?:[^\\.^$*+?{}\[\]|()]|\\\W)*(?![*?{])")


class LazyPattern:
    """Most never match a given log. `source` may have no `|` outside a group."""

    def __init__(self, source: str) -> None:
        self._source = source
        self._needed = set(found[0] if (found := _LITERAL_START.match(source)) else "") - {"\\"}

    @cached_property
    def compiled(self) -> re.Pattern[str]:
        return re.compile(self._source, re.ASCII)

    def may_be_in(self, text: str) -> bool:
        """The lack of one character is found ten times as fast as the lack of a word."""
        return all(map(text.__contains__, self._needed))

"""Finds a reader's markers in text and calls their methods in order."""

from collections.abc import Callable
from functools import cache, cached_property
from itertools import chain
from operator import itemgetter
from typing import Any, TypeVar

from ttslog.patterns import LazyPattern

Handler = Callable[..., None]
_H = TypeVar("_H", bound=Handler)
Marker = tuple[int, int, Handler, tuple[Any, ...]]  # where it starts and ends in the text, its method and arguments

LONGEST_BLOCK = 1 << 20
_LOOKBACK = 400


def marker(lead: str, rest: str = "") -> Callable[[_H], _H]:
    """Call the method with the groups of `rest` wherever `lead` + `rest` matches.

    `lead` should begin with literal text, which is what makes the search fast, and has no groups. Markers with
    the same lead are found in one pass. A match must stay within a line, or mean the same as its lines do one
    by one, since a chunk may end after any.
    """

    def declare(method: _H) -> _H:
        vars(method).setdefault("markers", []).append((lead, rest))
        return method

    return declare


class _Search(LazyPattern):
    """For all markers with one lead. An empty group closes each, so `lastindex` names the one that matched."""

    def __init__(self, lead: str, markers: list[tuple[str, Handler]]) -> None:
        alternatives = [f"(?:{rest})(?P<_{index}>)" for index, (rest, _) in enumerate(markers)]
        super().__init__(f"{lead}(?:{'|'.join(alternatives)})")
        self._methods = [method for _, method in markers]

    @cached_property
    def _routes(self) -> dict[int | None, tuple[Handler, slice]]:
        ends = [self.compiled.groupindex[f"_{index}"] for index in range(len(self._methods))]
        spans = zip([0, *ends], ends, self._methods, strict=False)
        return {end: (method, slice(start, end - 1)) for start, end, method in spans}

    def markers_in(self, text: str) -> list[Marker]:
        routes = self._routes
        return [
            (match.start(), match.end(), method, match.groups()[groups])
            for match in self.compiled.finditer(text)
            for method, groups in [routes[match.lastindex]]
        ]


@cache
def _searches(reader: type) -> list[_Search]:
    methods = {name: method for base in reversed(reader.__mro__) for name, method in vars(base).items()}
    by_lead: dict[str, list[tuple[str, Handler]]] = {}
    for method in methods.values():
        for lead, rest in getattr(method, "markers", ()):
            by_lead.setdefault(lead, []).append((rest, method))
    return [_Search(lead, markers) for lead, markers in by_lead.items()]


class Scanner:
    """Text between markers is skipped, unless a marker's method asks for it with `read_block`."""

    def __init__(self) -> None:
        self.position = 0  # of the marker being handled
        self._text = ""
        self._text_position = 0
        self._earlier = ""
        self._block: tuple[Handler, tuple[Any, ...]] | None = None
        self._block_text = ""

    def scan(self, text: str, position: int) -> None:
        self.handle(self.find_markers(text), text, position)

    def find_markers(self, text: str) -> list[Marker]:
        reader: type = type(self)
        return list(chain.from_iterable(each.markers_in(text) for each in _searches(reader) if each.may_be_in(text)))

    def handle(self, markers: list[Marker], text: str, position: int) -> None:
        self._text, self._text_position = text, position
        cursor = 0
        for start, end, method, arguments in sorted(markers, key=itemgetter(0)):
            if start < cursor:
                continue
            if self._block:
                self.close_block(text[cursor:start])
            cursor = end
            self.position = position + start
            method(self, *arguments)
        if self._block:
            self._block_text = (self._block_text + text[cursor:])[:LONGEST_BLOCK]
        self._earlier, self._text = (self._earlier + text[-_LOOKBACK:])[-_LOOKBACK:], ""

    def read_block(self, method: Handler, *arguments: Any) -> None:
        """Call `method(text, *arguments)` with the text from here to the next marker."""
        self._block = method, arguments

    def close_block(self, last_text: str = "") -> None:
        if self._block:
            method, arguments = self._block
            text = (self._block_text + last_text)[:LONGEST_BLOCK]
            self._block, self._block_text = None, ""
            method(text, *arguments)

    def line_before(self) -> str:
        """What comes before the marker being handled, on its line."""
        start = self.position - self._text_position
        earliest = start - _LOOKBACK if start > _LOOKBACK else 0
        return self._text[self._text.rfind("\n", earliest, start) + 1 or earliest : start]

    def text_before(self) -> str:
        """The few lines that come before the marker being handled."""
        start = self.position - self._text_position
        return (self._earlier + self._text[max(0, start - _LOOKBACK) : start])[-_LOOKBACK:]

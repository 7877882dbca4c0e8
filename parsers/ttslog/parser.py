"""The incremental parser of a text stream, which finds the format from the content."""

import copy
from functools import cache

from ttslog.events import Event, Recognised
from ttslog.patterns import LazyPattern
from ttslog.recorder import Recorder
from ttslog.text import TextDecoder, record_start
from ttslog.trainer import UNKNOWN, Trainer
from ttslog.trainers import TRAINERS

_LONGEST_PREAMBLE = 1 << 20


@cache
def _signatures(generic: bool) -> list[tuple[LazyPattern, Trainer]]:
    return [
        (LazyPattern(signature), trainer)
        for trainer in TRAINERS.values()
        for signature in ([trainer.signature] if isinstance(trainer.signature, str) else trainer.signature)
        if signature and trainer.generic == generic
    ]


def recognise(text: str, generic: bool = False) -> tuple[int, Trainer] | None:
    """The known (or generic) trainer whose signature comes first in `text`, and where to start reading."""
    first = None
    for pattern, trainer in _signatures(generic):
        match = pattern.may_be_in(text) and pattern.compiled.search(text)
        if match and (first is None or match.start() < first[0]):
            first = match.start(), trainer
            text = text[: text.find("\n", match.end()) + 1 or len(text)]
    return first and (record_start(text, first[0] + 1), first[1])


class TextParser:
    """However the bytes are cut into calls of `feed`, they give the same records."""

    def __init__(self, trainer: Trainer | None = None) -> None:
        self.decoder = TextDecoder()
        self._reader = (trainer or UNKNOWN).reader()
        self._trainer = trainer or UNKNOWN
        self._settled = trainer is not None
        self._preamble = ""
        self._unsaid: list[Event] = [Recognised(trainer)] if trainer else []

    def feed(self, data: bytes) -> list[Event]:
        """Events that no later byte can change."""
        position = self.decoder.position
        return self._read(self.decoder.feed(data), position)

    def peek(self) -> list[Event]:
        """The further events that there would be if the input ended now. Changes nothing."""
        twin = copy.copy(self)
        twin._reader = copy.deepcopy(self._reader)
        return twin._read(self.decoder.peek(), self.decoder.position) + twin.flush()

    def flush(self) -> list[Event]:
        """Close whatever block is open, as at the end of a notebook's cell."""
        self._reader.finish()
        self._preamble = ""
        return self._reader.out.take()

    def start_new_file(self) -> list[Event]:
        """The next bytes are another file's, so a half-written last line must not be joined to them."""
        rest, position = self.decoder.peek(), self.decoder.position
        self.decoder = TextDecoder(position + len(rest))
        return self._read(rest, position) + self.flush()

    def _read(self, text: str, position: int) -> list[Event]:
        events, self._unsaid = self._unsaid, []
        if not self._settled:
            found = recognise(text) or (recognise(text, generic=True) if self._trainer is UNKNOWN else None)
            start = found[0] if found else len(text)
            self._preamble = (self._preamble + text[:start])[-_LONGEST_PREAMBLE:]
            if found:
                text, position = text[start:], position + start
                events = [self._adopt(found[1], position)]
                if not self._settled:
                    self._preamble = (self._preamble + text)[-_LONGEST_PREAMBLE:]
        self._reader.scan(text, position)
        return events + self._reader.out.take()

    def _adopt(self, trainer: Trainer, position: int) -> Recognised:
        self._trainer, self._reader, self._settled = trainer, trainer.reader(), not trainer.generic
        if trainer.reads_preamble:
            self._reader.scan(self._preamble, position - len(self._preamble))
            self._reader.close_block()
            self._reader.out = Recorder()
        return Recognised(trainer)

"""The incremental parser of a text stream, which finds the format from the content."""

import copy
import re
from functools import cache

from ttslog.events import Event, Recognised
from ttslog.text import TextDecoder, record_start
from ttslog.trainer import UNKNOWN, Trainer
from ttslog.trainers import TRAINERS


@cache
def _signatures() -> list[tuple[re.Pattern[str], Trainer]]:
    return [(re.compile(trainer.signature), trainer) for trainer in TRAINERS.values() if trainer.signature]


def recognise(text: str) -> tuple[int, Trainer] | None:
    """The trainer whose signature comes first in `text`, and where to start reading."""
    found = [(match.start(), trainer) for pattern, trainer in _signatures() if (match := pattern.search(text))]
    if not found:
        return None
    start, trainer = min(found, key=lambda item: item[0])
    return record_start(text, start + 1), trainer


class TextParser:
    """However the bytes are cut into calls of `feed`, they give the same records."""

    def __init__(self, trainer: Trainer | None = None) -> None:
        self.decoder = TextDecoder()
        self._reader = (trainer or UNKNOWN).reader()
        self._recognised = trainer is not None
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
        return self._reader.out.take()

    def start_new_file(self) -> list[Event]:
        """The next bytes are another file's, so a half-written last line must not be joined to them."""
        rest, position = self.decoder.peek(), self.decoder.position
        self.decoder = TextDecoder(position + len(rest))
        return self._read(rest, position) + self.flush()

    def _read(self, text: str, position: int) -> list[Event]:
        events, self._unsaid = self._unsaid, []
        if not self._recognised and (found := recognise(text)):
            start, trainer = found
            self._reader, self._recognised = trainer.reader(), True
            text, position = text[start:], position + start
            events = [Recognised(trainer)]
        self._reader.scan(text, position)
        return events + self._reader.out.take()

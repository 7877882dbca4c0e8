"""Chooses how to read a stream from its first bytes."""

import re
from collections.abc import Callable
from typing import NamedTuple, Protocol

import webencodings

from ttslog.events import Event, Recognised, UnreadableError
from ttslog.listing import describe_listing
from ttslog.notebook import Document, read_notebook
from ttslog.parser import TextParser, recognise
from ttslog.text import clean
from ttslog.trainer import Trainer
from ttslog.trainers import generic, huggingface

HEAD_BYTES = 4096
LARGEST_DOCUMENT = 500_000_000
_NOTEBOOK = re.compile(r'\s*\{\s*"(?:cells|nbformat|nbformat_minor|metadata)"\s*:')
_TRAINER_STATE = r'\s*\{\s*"(?:best_global_step|best_metric|best_model_checkpoint|(?s:.*")?log_history)"\s*:'
_JSON_ARRAY = r'\s*\[\s*\{\s*"'
_LONGEST_LISTING = 1 << 18
_CONTROL_CHARACTERS = re.compile(r"[\x01-\x06\x0e-\x1a\x1c-\x1f]")
_BINARY_SHARE = 0.02


class Parser(Protocol):
    """Reads a stream that only ever grows."""

    def feed(self, data: bytes) -> list[Event]: ...

    def peek(self) -> list[Event]: ...


class DocumentFormat(NamedTuple):
    """Reads a stream that is written anew each time, such as a notebook."""

    read_text: Callable[[str, Trainer | None], Document]
    trainer: Trainer | None

    def read(self, data: bytes) -> Document:
        return self.read_text(decode(data), self.trainer)


def decode(data: bytes) -> str:
    return str(webencodings.decode(data, "utf-8", errors="replace")[0])


def _read_trainer_state(source: str, _: Trainer | None) -> Document:
    events, text = huggingface.read_state(source)
    return Document([Recognised(huggingface.STATE), *events], text)


def _read_json_array(source: str, trainer: Trainer | None) -> Document:
    parser, text = TextParser(trainer), generic.as_json_lines(source)
    return Document(parser.feed(text.encode()) + parser.flush(), text)


def choose_format(head: bytes, trainer: Trainer | None = None) -> Parser | DocumentFormat:
    """`trainer` overrides detection."""
    text = decode(head[:HEAD_BYTES])
    if _NOTEBOOK.match(text):
        return DocumentFormat(read_notebook, trainer)
    if re.match(_TRAINER_STATE, text):
        return DocumentFormat(_read_trainer_state, trainer)
    if re.match(_JSON_ARRAY, text):
        return DocumentFormat(_read_json_array, trainer)
    if len(_CONTROL_CHARACTERS.findall(text)) > _BINARY_SHARE * len(text):
        raise UnreadableError("a binary file, not a training log")
    if trainer is None and len(head) < _LONGEST_LISTING and ".weight" in text:
        whole = clean(decode(head))
        if (listing := describe_listing(whole)) and not (recognise(whole) or recognise(whole, generic=True)):
            raise UnreadableError(listing)
    return TextParser(trainer)

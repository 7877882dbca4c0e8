"""Chooses how to read a stream from its first bytes."""

import re
from collections.abc import Callable
from typing import NamedTuple, Protocol

import webencodings

from ttslog.events import Event, UnreadableError
from ttslog.notebook import Document, read_notebook
from ttslog.parser import TextParser
from ttslog.trainer import Trainer

HEAD_BYTES = 4096
LARGEST_DOCUMENT = 512 << 20
_NOTEBOOK = re.compile(r'\s*\{\s*"(?:cells|nbformat|nbformat_minor|metadata)"\s*:')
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


def choose_format(head: bytes, trainer: Trainer | None = None) -> Parser | DocumentFormat:
    """`trainer` overrides detection."""
    text = decode(head[:HEAD_BYTES])
    if _NOTEBOOK.match(text):
        return DocumentFormat(read_notebook, trainer)
    if len(_CONTROL_CHARACTERS.findall(text)) > _BINARY_SHARE * len(text):
        raise UnreadableError("a binary file, not a training log")
    return TextParser(trainer)

"""Writes lines to a stream that may be unable to encode them."""

from collections.abc import Iterable
from typing import TextIO

_TO_ASCII = str.maketrans({"·": "-", "…": "...", "×": "x"})


def write_lines(stream: TextIO, lines: Iterable[str], ascii_only: bool = False) -> None:
    """In one write, so that they stay together beside a trainer's output."""
    text = "".join(f"{line}\n" for line in lines)
    data = (
        text.translate(_TO_ASCII).encode("ascii", "replace") if ascii_only else text.encode(stream.encoding, "replace")
    )
    stream.buffer.write(data)
    stream.flush()

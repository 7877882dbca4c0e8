"""Bytes to clean text, cut only where no log line or record can be split."""

import copy
import re

import webencodings

# Pastes often lose the ESC byte and keep the rest of Coqui's five colour codes.
_CODES = re.compile(r"\[(?:(?<=\x1b\[)[0-9;?]{0,32}[A-Za-z]|(?:[014]|9[12])m)")
_RETURNS = re.compile(r"\r\r*\n?")
_RECORD_ARROW = "-->"
_LONG_LINE = 1 << 16
LONGEST_LINE = 1 << 20


class TextDecoder:
    """Hands out whole lines and holds back the unfinished one."""

    def __init__(self, position: int = 0) -> None:
        self._decoder = webencodings.IncrementalDecoder("utf-8", errors="replace")
        self._unfinished = ""
        self.position = position

    def feed(self, data: bytes) -> str:
        text = self._unfinished + self._decoder.decode(data)
        # A final CR is held back, since an LF may follow it.
        cut = max(text.rfind("\n"), text.rstrip("\r").rfind("\r")) + 1
        if len(text) - cut > _LONG_LINE:
            cut = record_start(text, len(text))
        if len(text) - cut > LONGEST_LINE:
            cut = len(text)
        self._unfinished = text[cut:]
        cleaned = clean(text[:cut])
        self.position += len(cleaned)
        return cleaned

    def fork(self) -> "TextDecoder":
        encodings = webencodings.UTF8, self._decoder.encoding  # shared, and not copyable
        return copy.deepcopy(self, {id(encoding): encoding for encoding in encodings})

    def peek(self) -> str:
        return clean(self._unfinished)


def record_start(text: str, end: int) -> int:
    """The last place before `end` where a record may begin: a line's start or, in a flattened paste, an arrow."""
    return max(text.rfind("\n", 0, end) + 1, text.rfind(_RECORD_ARROW, 0, end))


def clean(text: str) -> str:
    """Drop escape codes and NUL padding; make every line end, and every redraw of a bar, a newline."""
    if "[" in text:
        text = _CODES.sub("", text)
    for character, replacement in (("\x1b", ""), ("\0", ""), ("\xa0", " ")):
        if character in text:  # far quicker than a replace that finds nothing
            text = text.replace(character, replacement)
    return _RETURNS.sub("\n", text) if "\r" in text else text

"""One file of a run, with its own parser and offset."""

from pathlib import Path

from ttslog.events import UnreadableError
from ttslog.formats import LARGEST_DOCUMENT, DocumentFormat, Parser, choose_format, decode
from ttslog.parser import TextParser
from ttslog.text import clean
from ttslog.trainer import Trainer
from ttswatch.run.log import Log
from ttswatch.run.phrases import size
from ttswatch.sources.rawtext import RawText
from ttswatch.sources.tail import FileTail

_CHUNK = 1 << 19
_BYTES_TO_TELL_FORMAT = 32


class Stream:
    """A stream that is truncated or rotated continues its log. A document that is saved again rebuilds it."""

    def __init__(self, path: Path, trainer: Trainer | None = None) -> None:
        self.tail = FileTail(path)
        self.log = Log()
        self.raw = RawText(path)
        self._trainer = trainer
        self._format: Parser | DocumentFormat | None = None
        self._head = b""
        self._document_version: tuple[int, int] | None = None

    def read(self) -> bool:
        """Take in one more piece. False when there was nothing new."""
        if isinstance(self._format, DocumentFormat):
            return self._read_document(self._format)
        restarts = self.tail.restarts
        data = self.tail.read(_CHUNK)
        if self._format is None:
            self._head += data
            if len(self._head) < _BYTES_TO_TELL_FORMAT:
                return bool(data)
            self._format = choose_format(self._head, self._trainer)
            data, self._head = self._head, b""
            if isinstance(self._format, DocumentFormat):
                self.tail.close()
                return self._read_document(self._format)
        if not data:
            return False
        if isinstance(self._format, TextParser):
            if restarts != self.tail.restarts:
                self.log.apply(self._format.start_new_file())
            self.raw.bookmark(self.tail.offset - len(data), self._format.decoder)
        self.log.apply(self._format.feed(data))
        return True

    def peek(self) -> Log:
        """The log as it would be if the file ended here."""
        log = self.log.fork()
        if self._format is not None and not isinstance(self._format, DocumentFormat):
            log.apply(self._format.peek())
        return log

    def last_line(self) -> str:
        if not isinstance(self._format, TextParser):
            return ""
        return clean(decode(self.tail.last_bytes[-300:])).strip().rpartition("\n")[2].strip()

    def _read_document(self, document_format: DocumentFormat) -> bool:
        status = self.tail.path.stat()
        version = status.st_mtime_ns, status.st_size
        if version == self._document_version:
            return False
        self._document_version = version
        if status.st_size > LARGEST_DOCUMENT:
            raise UnreadableError(f"{size(status.st_size)} is more than the limit of {size(LARGEST_DOCUMENT)}")
        document = document_format.read(self.tail.path.read_bytes())
        self.tail.offset = self.tail.size = status.st_size
        self.tail.modified = status.st_mtime
        unchanged = document.text == self.raw.document
        if not unchanged:
            self.log = Log()
            self.log.apply(document.events)
            self.raw.document = document.text
        return not unchanged

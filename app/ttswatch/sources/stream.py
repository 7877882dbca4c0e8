"""One file of a run, or one folder of its event files, with its own parser and offset."""

from pathlib import Path

from ttslog.events import UnreadableError
from ttslog.formats import LARGEST_DOCUMENT, DocumentFormat, Parser, choose_format, decode
from ttslog.parser import TextParser
from ttslog.text import clean
from ttslog.tfrecords import is_event_file
from ttslog.trainer import Trainer
from ttswatch.run.log import Log
from ttswatch.run.phrases import size
from ttswatch.sources.discovery import current_file
from ttswatch.sources.eventfiles import EventFiles
from ttswatch.sources.rawtext import RawText
from ttswatch.sources.tail import FileTail

_CHUNK = 384 << 10  # larger pieces are read no faster, and take more memory
_BYTES_TO_TELL_FORMAT = 32


class Stream:
    """A stream that is truncated or rotated continues its log. A document that is saved again rebuilds it."""

    def __init__(self, path: Path, trainer: Trainer | None = None) -> None:
        self.tail = FileTail(current_file(path))
        self.log = Log()
        self.raw = RawText(path)
        self._path = path
        self._trainer = trainer
        self._format: Parser | DocumentFormat | EventFiles | None = EventFiles(path) if path.is_dir() else None
        self._head = b""
        self._document_version: tuple[int, int] | None = None

    def read(self) -> bool:
        """Take in one more piece. False when there was nothing new."""
        if isinstance(self._format, DocumentFormat):
            return self._read_document(self._format)
        if isinstance(self._format, EventFiles):
            return self._read_events(self._format)
        restarts = self.tail.restarts
        # A file that was refused is looked at again as it grows, but is not taken in without limit.
        data = self.tail.read(_CHUNK) if len(self._head) < _CHUNK else b""
        if self._format is None:
            self._head += data
            if len(self._head) < _BYTES_TO_TELL_FORMAT:
                return bool(data)
            is_events = is_event_file(self._head)
            self._format = EventFiles(self._path) if is_events else choose_format(self._head, self._trainer)
            data, self._head = self._head, b""
            if isinstance(self._format, DocumentFormat | EventFiles):
                self.tail.close()
                return self.read()
        if not data:
            return False
        if isinstance(self._format, TextParser):
            if restarts != self.tail.restarts and self.log.trainer.rewrites_log:
                self._format, self.log = TextParser(self._trainer), Log()
            elif restarts != self.tail.restarts:
                self.log.apply(self._format.start_new_file())
            self.raw.bookmark(self.tail.offset - len(data), self._format.decoder)
        self.log.apply(self._format.feed(data))
        return True

    @property
    def is_whole(self) -> bool:
        """A document or an event file that was refused stays so until it changes, though reading it again is quiet."""
        return isinstance(self._format, TextParser)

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

    def _read_events(self, files: EventFiles) -> bool:
        events = files.read()
        self.tail.offset, self.tail.size, self.tail.modified = files.offset, files.size, files.modified
        self.log.apply(events or ())
        return events is not None

    def _read_document(self, document_format: DocumentFormat) -> bool:
        self.tail.path = current_file(self._path)
        status = self.tail.path.stat()
        version = status.st_mtime_ns, status.st_size
        if version == self._document_version:
            return False
        self._document_version = version
        if status.st_size > LARGEST_DOCUMENT:
            raise UnreadableError(f"{size(status.st_size)} is more than the limit of {size(LARGEST_DOCUMENT)}")
        try:
            document = document_format.read(self.tail.path.read_bytes())
        except MemoryError:
            raise UnreadableError(f"it must be read whole, and memory ran out at {size(status.st_size)}") from None
        self.tail.offset = self.tail.size = status.st_size
        self.tail.modified = status.st_mtime
        unchanged = document.text == self.raw.document
        if not unchanged:
            self.log = Log()
            self.log.apply(document.events)
            self.raw.document = document.text
        return not unchanged

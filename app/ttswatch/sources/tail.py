"""Reads the new bytes of a file that may be truncated, replaced or deleted at any time."""

import os
from pathlib import Path
from typing import BinaryIO

# On Windows an open file cannot be deleted, which would break a trainer that cleans up after itself.
KEEP_OPEN = os.name != "nt"
_FINGERPRINT = 512
_PADDING = bytes(16)


class FileTail:
    """Where it may, it keeps the file open: Coqui writes its last line after deleting the folder."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.offset = 0
        self.size = 0
        self.modified = 0.0
        self.restarts = 0  # times that other content took the place of what was read
        self.deleted = False
        self.last_bytes = b""
        self._samples: dict[int, bytes] = {}  # of what was read, by offset; each twice as far in as the last
        self._file: BinaryIO | None = None

    def read(self, limit: int) -> bytes:
        """Up to `limit` new bytes. What is left of a replaced file comes before its successor."""
        try:
            if self._file and (data := self._read_new(self._file, limit)):
                return data
            return self._read_new(self._file, limit) if self._reopen() and self._file else b""
        except OSError:
            self.close()
            raise
        finally:
            if not KEEP_OPEN:
                self.close()

    def close(self) -> None:
        if self._file:
            self._file.close()
            self._file = None

    def _reopen(self) -> bool:
        held = os.fstat(self._file.fileno()) if self._file else None
        try:
            if held and os.path.samestat(held, self.path.stat()):
                return False
            file = self.path.open("rb", buffering=0)
        except FileNotFoundError:
            self.deleted = not (held and held.st_nlink)  # a file that was only moved can still be followed
            return False
        self.close()
        self._file, self.deleted = file, False
        return True

    def _read_new(self, file: BinaryIO, limit: int) -> bytes:
        status = os.fstat(file.fileno())
        if (status.st_size, status.st_mtime) == (self.offset, self.modified):
            return b""
        self.size, self.modified = status.st_size, status.st_mtime
        if self._is_other_content(file):
            self.offset, self._samples, self.last_bytes = 0, {}, b""
            self.restarts += 1
        file.seek(self.offset)
        data = file.read(limit)
        if data.endswith(_PADDING) and self.offset + len(data) >= self.size:
            # Network disks show a file's new length before its new bytes.
            data = data[: len(data.rstrip(b"\0"))]
        sample = max(self.offset, 2 * max(self._samples) or _FINGERPRINT) if self._samples else 0
        while sample < self.offset + len(data):
            self._samples[sample] = data[sample - self.offset : sample - self.offset + _FINGERPRINT]
            sample = 2 * sample or _FINGERPRINT
        self.offset += len(data)
        self.last_bytes = (self.last_bytes + data[-_FINGERPRINT:])[-_FINGERPRINT:]
        return data

    def _is_other_content(self, file: BinaryIO) -> bool:
        """A shorter file that starts the same is taken to be the same log, being copied again."""
        for offset, known in (*self._samples.items(), (self.offset - len(self.last_bytes), self.last_bytes)):
            file.seek(offset)
            if not known.startswith(file.read(len(known))):
                return True
        return False

"""Copies of another machine's files, under their own paths, so that they are found and read as local ones are."""

import os
import shutil
import time
from collections.abc import Callable, Collection
from pathlib import Path, PurePosixPath

from ttslog.events import UnreadableError
from ttswatch.sources.ssh.link import Link
from ttswatch.sources.ssh.listing import Entry, read_clock, read_listing

_BLOCK = 1024
_OVERLAP = 256  # at least, is read again to see that it is still the same file
_BYTES_PER_REQUEST = 2 << 20
_WRITTEN_WHOLE = (".ipynb", ".json")


class Mirror:
    """A copy is always a true beginning of its file, and its length is where copying goes on after any drop."""

    def __init__(self, root: Path, link: Link) -> None:
        self.root = root
        self.on_progress: Callable[[int], None] = lambda _: None
        self._copied: dict[str, Entry] = {}
        self.connect(link)

    def connect(self, link: Link) -> None:
        self.link = link
        theirs = read_clock(link.ask("clock").data)
        self._behind = 0.0 if theirs is None else time.time() - theirs

    def local(self, path: str) -> Path:
        """Whatever the far side says, it is inside the mirror."""
        return self.root.joinpath(*(Path(part).name for part in path.split("/") if Path(part).name != ".."))

    def remote(self, copy: Path) -> str:
        return str(PurePosixPath("/", *copy.relative_to(self.root).parts))

    def entries(self, listing: bytes) -> dict[str, Entry]:
        return read_listing(listing, time.time() - self._behind)

    def local_time(self, entry: Entry) -> float:
        return min(time.time(), entry.modified + self._behind)

    def mark(self, path: str, entry: Entry) -> None:
        """Give the copy, which may be empty, its file's age."""
        copy = self.local(path)
        if not copy.exists():
            copy.parent.mkdir(parents=True, exist_ok=True)
            copy.touch()
        os.utime(copy, (self.local_time(entry),) * 2)

    def look_at(self, paths: Collection[str]) -> dict[str, Entry]:
        """Those that are files now. The copies of what has been deleted are deleted too."""
        folders = {str(PurePosixPath(path).parent) for path in paths}
        entries = self.entries(self.link.ask("list", *paths, *folders).data) if paths else {}
        for path in set(paths) - set(entries):
            if self._copied.pop(path, None):
                self.local(path).unlink(missing_ok=True)
                if str(PurePosixPath(path).parent) not in entries:
                    shutil.rmtree(self.local(path).parent, ignore_errors=True)
        return {path: entries[path] for path in paths if path in entries and not entries[path].is_folder}

    def missing_bytes(self, path: str, entry: Entry) -> int:
        copy = self.local(path)
        return max(0, entry.size - (copy.stat().st_size if copy.exists() else 0))

    def copy(self, path: str, entry: Entry, most: int | None = None) -> None:
        """Bring the copy up to date, or at least its first `most` bytes."""
        if self._copied.get(path) == entry:
            return
        copy = self.local(path)
        whole = most is None or path.endswith(_WRITTEN_WHOLE)
        length = entry.size if whole or most is None else min(entry.size, most)
        if not copy.exists():
            self.mark(path, entry)
        if path.endswith(_WRITTEN_WHOLE) or copy.stat().st_size > entry.size or not self._extend(path, copy, length):
            fresh = copy.with_name(f".{copy.name}")
            fresh.write_bytes(b"")
            if not self._extend(path, fresh, length):
                return
            fresh.replace(copy)
        self.mark(path, entry)
        if whole:
            self._copied[path] = entry

    def _extend(self, path: str, copy: Path, length: int) -> bool:
        """False if the file no longer goes on from what was copied."""
        with copy.open("r+b") as file:
            while True:
                offset = file.seek(0, os.SEEK_END)
                start = max(0, offset - _OVERLAP) // _BLOCK * _BLOCK
                wanted = min(max(length, offset) - start, _BYTES_PER_REQUEST)
                answer = self.link.ask("blocks", path, _BLOCK, start // _BLOCK, wanted // _BLOCK + 1)
                if not answer.succeeded:
                    if path in self.entries(self.link.ask("list", path).data):
                        raise UnreadableError("permission denied, or unreadable")
                    return False
                file.seek(start)
                if not answer.data.startswith(file.read()):
                    return False
                written = file.write(answer.data[offset - start :])
                file.flush()
                self.on_progress(written)
                if not written or offset + written >= length:
                    return True

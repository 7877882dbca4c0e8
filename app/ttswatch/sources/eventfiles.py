"""The event files of one folder, read as one log: a trainer starts a new file with every launch."""

import copy
import re
from pathlib import Path

from ttslog.events import Event, Recognised, Split, UnreadableError
from ttslog.tags import EVAL_WORDS
from ttslog.tfrecords import RecordReader
from ttslog.trainers import tensorboard

EVENT_MARK = "tfevents"
_CHUNK = 1 << 19


def started(path: Path) -> int:
    """When an event file was opened, by its name."""
    found = re.search(rf"{EVENT_MARK}\.(\d{{1,15}})", path.name)
    return int(found[1]) if found else 0


def event_files(path: Path) -> list[Path]:
    """Oldest first. A folder with none of its own has a subfolder per launch."""
    if not path.is_dir():
        return [path]
    files = list(path.glob(f"*{EVENT_MARK}*")) or list(path.glob(f"*/*{EVENT_MARK}*"))
    return sorted(filter(Path.is_file, files), key=lambda file: (started(file), file))


def split_of_folder(folder: Path) -> Split:
    """An `eval` folder with no training beside it holds the training, as Applio's does."""
    folder = folder.absolute()
    if not re.fullmatch(rf"(?i){EVAL_WORDS}|test", folder.name):
        return "train"
    beside = (folder.parent.glob(pattern) for pattern in (f"*{EVENT_MARK}*", "train", "training"))
    return "eval" if any(map(any, beside)) else "train"


class EventFiles:
    """No file is held open, and a long record is stepped over without being read."""

    def __init__(self, path: Path) -> None:
        self.offset = self.size = 0  # over all the files
        self.modified = 0.0
        self._path = path
        self._reader = tensorboard.EventReader(split_of_folder(path if path.is_dir() else path.parent))
        self._records = RecordReader()
        self._offsets: dict[Path, int] = {}
        self._exhausted: dict[Path, tuple[int, float]] = {}  # the size and time at which a file had nothing more
        self._with_scalars: set[Path] = set()
        self._damage: str | None = None
        self._unsaid: list[Event] = [Recognised(tensorboard.TRAINER)]

    def read(self) -> list[Event] | None:
        """The events of one more piece, or None when there is nothing new."""
        statuses = {file: file.stat() for file in event_files(self._path) if file.exists()}
        self.size = sum(status.st_size for status in statuses.values())
        self.modified = max((status.st_mtime for status in statuses.values()), default=0.0)
        for file, status in statuses.items():
            version = status.st_size, status.st_mtime
            if self._exhausted.get(file) != version:
                if self._read_piece(file):
                    self.offset = min(self.size, sum(self._offsets.values()))
                    events, self._unsaid = self._unsaid, []
                    return events + self._reader.out.take()
                self._exhausted[file] = version
        damage, self._damage = self._damage, None
        if damage:
            raise UnreadableError(damage)
        return None

    def peek(self) -> list[Event]:
        twin = copy.deepcopy(self._reader)
        twin.finish()
        return twin.out.take()

    def _read_piece(self, file: Path) -> bool:
        offset = self._offsets.get(file, 0)
        with file.open("rb", buffering=0) as opened:
            opened.seek(offset)
            batch = self._records.read(opened.read(_CHUNK))
        if batch.damaged and not batch.length:
            self._damage = f"{file.name} is damaged from byte {offset:,}"
        if batch.scalars and file not in self._with_scalars:
            self._with_scalars.add(file)
            self._reader.start_new_file()
        self._reader.read(batch.scalars)
        self._offsets[file] = offset + batch.length
        return batch.length > 0

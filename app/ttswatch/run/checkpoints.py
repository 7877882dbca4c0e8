"""The checkpoints that the log names, joined with what is on disk."""

import re
from collections.abc import Iterator
from pathlib import PurePath
from typing import NamedTuple

from ttswatch.run.run import Run
from ttswatch.run.surroundings import FileInfo, Folder

_STEP_IN_NAME = re.compile(r"[_-](\d{1,15})(?:\.|$)")


class SavedModel(NamedTuple):
    step: int
    path: str  # where it is now if it is on disk, else as logged
    name: str
    saved_as_best: bool
    best: bool  # the trainer's best so far
    exists: bool | None  # None where the disk cannot be seen
    file: FileInfo | None
    position: int | None  # in the log, if it is named there
    abandoned: bool  # on a branch that a resume left


def list_checkpoints(run: Run, folder: Folder | None) -> list[SavedModel]:
    """In the order of saving. A file that was written again counts once, as what it now holds."""
    log = run.main
    cutoffs = log.cutoffs() or [float("inf")]
    best = next((each for each in reversed(log.checkpoints) if each.best), None)
    saved: dict[str, SavedModel] = {}
    for each in log.checkpoints:
        name = each.path.replace("\\", "/").rpartition("/")[2]  # the path may be another machine's
        file = folder.checkpoints.get(name) if folder else None
        saved.pop(name, None)
        saved[name] = SavedModel(
            step=each.step,
            path=str(PurePath(folder.path, name)) if folder and file else each.path,
            name=name,
            saved_as_best=each.best,
            best=each is best,
            exists=file is not None if folder else None,
            file=file,
            position=each.position,
            abandoned=each.step > cutoffs[log.launch_at(each.position)],
        )
    unlogged = sorted(each for each in _on_disk(folder) if each.name not in saved) if folder else []
    return [*unlogged, *saved.values()]


def _on_disk(folder: Folder) -> Iterator[SavedModel]:
    for name, file in folder.checkpoints.items():
        if numbered := _STEP_IN_NAME.search(name):
            path = str(PurePath(folder.path, name))
            yield SavedModel(int(numbered[1]), path, name, "best" in name, False, True, file, None, False)

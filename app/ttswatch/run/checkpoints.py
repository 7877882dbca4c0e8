"""The checkpoints that the log names, joined with what is on disk."""

import re
from os.path import normpath
from pathlib import PurePath
from typing import NamedTuple

from ttswatch.run.log import Log
from ttswatch.run.run import Run
from ttswatch.run.surroundings import FileInfo, Folder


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
    on_disk = (
        {_file_name(each): (normpath(PurePath(folder.path, each)), file) for each, file in folder.checkpoints.items()}
        if folder
        else {}
    )
    for each in log.checkpoints:
        name = _file_name(each.path)
        path, file = on_disk.get(name, (each.path, None))
        saved.pop(name, None)
        saved[name] = SavedModel(
            step=each.step,
            path=path,
            name=name,
            saved_as_best=each.best,
            best=each is best,
            exists=file is not None if folder else None,
            file=file,
            position=each.position,
            abandoned=each.step > cutoffs[log.launch_at(each.position)],
        )
    unlogged = [
        SavedModel(step, path, name, "best" in name, False, True, file, None, False)
        for name, (path, file) in on_disk.items()
        if name not in saved and (step := _step_in(name, log)) is not None
    ]
    return [*sorted(unlogged), *saved.values()]


def _file_name(path: str) -> str:
    return path.replace("\\", "/").rpartition("/")[2]  # the path may be another machine's


def _step_in(name: str, log: Log) -> int | None:
    """An epoch that the log has is the better guide, since a step in a name may be counted another way."""
    found = re.search(log.trainer.checkpoint_number, name)
    numbers = {key: int(value) for key, value in found.groupdict().items() if value} if found else {}
    epoch = numbers["epoch_index"] + 1 if "epoch_index" in numbers else numbers.get("epoch")
    step = None if epoch is None else log.last_step_of(epoch)
    return numbers.get("step") if step is None else step

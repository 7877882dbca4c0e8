"""Holds the last healthy checkpoints in a folder beside the run, where the trainer will not rotate them out."""

import contextlib
import os
import shutil
import threading
import zipfile
from pathlib import Path

import numpy as np

from ttswatch.alerts.way_back import healthy_checkpoints, spoiled_steps
from ttswatch.monitor.snapshot import Snapshot
from ttswatch.run.checkpoints import SavedModel
from ttswatch.run.phrases import size
from ttswatch.run.state import RunState, Status
from ttswatch.sources.folder import KEPT_PREFIX, kept_folder, list_kept

HELD = 2
_SAVES_TO_LEAVE_ROOM_FOR = 2
_RECORDS_TO_TRUST = 3  # as many as a divergence takes to show
_RECORDS_TO_BE_SURE = 30  # as many as a climb takes
_SETTLING_SECONDS = 2


class Keeper:
    """Copying gigabytes takes a while, so it is done in a thread of its own. `status` is the latest outcome."""

    def __init__(self, always: bool) -> None:
        self.status = ""
        self._always = always
        self._worker: threading.Thread | None = None

    @property
    def is_busy(self) -> bool:
        return self._worker is not None and self._worker.is_alive()

    def consider(self, snapshot: Snapshot) -> None:
        if self._always and snapshot.loading is None:
            self.keep(snapshot)

    def keep(self, snapshot: Snapshot) -> None:
        if not self.is_busy:
            self.status = self.status if self._always else "Keeping a checkpoint…"
            self._worker = threading.Thread(target=lambda: setattr(self, "status", keep_good(snapshot)))
            self._worker.start()


def keep_good(snapshot: Snapshot) -> str:
    """Bring the held checkpoints up to date, and say how they stand."""
    state = snapshot.state
    if state.seen.folder is None:
        return "No checkpoint can be kept: the run folder cannot be seen."
    run_folder = Path(state.seen.folder.path)
    try:
        problem = _update(snapshot, run_folder)
        held = list_kept(run_folder, state.run.trainer)
    except OSError as error:
        return f"Could not keep a checkpoint in {kept_folder(run_folder)}: {error.strerror or error}."
    if not held:
        return problem or "No healthy checkpoint to keep yet."
    steps = " and ".join(f"{step:,}" for step in sorted(held))
    return f"{problem} Holding step {steps} in {kept_folder(run_folder)}".strip()


def _update(snapshot: Snapshot, run_folder: Path) -> str:
    state = snapshot.state
    healthy = healthy_checkpoints(state, snapshot.alerts)
    spoiled = spoiled_steps(state, healthy)
    held = list_kept(run_folder, state.run.trainer)
    needed = _SAVES_TO_LEAVE_ROOM_FOR * max((each.file.size for each in state.checkpoints if each.file), default=0)
    ready = {each.step: each for each in healthy if _is_ready(state, each)}
    for step in sorted(ready)[-HELD:]:
        # The first in this order is the one to let go: a spoiled one, else the oldest.
        others = sorted(held, key=lambda each: (each not in spoiled, each))
        if step in held or (len(held) >= HELD and not _may_replace(state, step, others, spoiled)):
            continue
        if not _hold(state, ready[step], run_folder, needed):
            _make_room(snapshot, run_folder, held, needed)
            return f"Step {step:,} was not kept: the trainer's next saves need the room ({size(needed)})."
        if len(held) >= HELD:
            _release(state, held[others[0]])
        held = list_kept(run_folder, state.run.trainer)
    _make_room(snapshot, run_folder, held, needed)
    return ""


def _may_replace(state: RunState, step: int, others: list[int], spoiled: set[int]) -> bool:
    """An onset can be dated back, so the older one goes only when its successor has stood the test."""
    if others[0] in spoiled:
        return True
    proven = state.status is not Status.RUNNING or _records_after(state, others[-1]) >= _RECORDS_TO_BE_SURE
    return step > others[0] and proven


def _records_after(state: RunState, step: int) -> int:
    log = state.run.main
    steps = (log.tables["train"] or log.tables["eval"]).steps
    return int(np.count_nonzero(steps[-_RECORDS_TO_BE_SURE:] > step))


def _is_ready(state: RunState, saved: SavedModel) -> bool:
    """Completely written, and followed by enough records to know that it was healthy."""
    if saved.file is None or not saved.file.size or state.seen.now - saved.file.modified < _SETTLING_SECONDS:
        return False
    vouched = saved.saved_as_best or not _has_own_name(saved) or state.status is not Status.RUNNING
    return vouched or _records_after(state, saved.step) >= _RECORDS_TO_TRUST


def _has_own_name(saved: SavedModel) -> bool:
    """A name without the step is written over in place, which would change a hard link's content too."""
    return str(saved.step) in saved.name


def _is_whole(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(2) != b"PK" or zipfile.is_zipfile(file)  # torch.save writes a zip, whose index comes last


def _hold(state: RunState, saved: SavedModel, run_folder: Path, needed: int) -> bool:
    """False if there is no room."""
    source, before = Path(saved.path), Path(saved.path).stat()
    if (before.st_size, before.st_mtime) != saved.file or not _is_whole(source):
        return True
    free = shutil.disk_usage(kept_folder(run_folder).parent).free
    if free < needed:
        return False
    folder = kept_folder(run_folder) / f"{KEPT_PREFIX}{saved.step}"
    folder.mkdir(parents=True, exist_ok=True)
    partial = folder / f".{saved.name}"
    partial.unlink(missing_ok=True)
    try:
        if not (_has_own_name(saved) and _link(source, partial)):
            if free - before.st_size < needed:
                return False
            shutil.copyfile(source, partial)
        if source.stat().st_mtime_ns == before.st_mtime_ns:
            config_name = state.run.trainer.config_name
            if config_name and (run_folder / config_name).exists():
                shutil.copyfile(run_folder / config_name, folder / config_name)
            partial.replace(folder / saved.name)
    finally:
        partial.unlink(missing_ok=True)
        with contextlib.suppress(OSError):
            folder.rmdir()
    return True


def _link(source: Path, target: Path) -> bool:
    try:
        os.link(source, target)
    except OSError:  # another file system, or one without hard links
        return False
    return True


def _make_room(snapshot: Snapshot, run_folder: Path, held: dict[int, str], needed: int) -> None:
    """Give back what the trainer needs, but not a run's last way back."""
    if snapshot.state.status is not Status.RUNNING:
        return
    ruined = any(alert.active and alert.good_step is not None for alert in snapshot.alerts)
    for step in [] if ruined else sorted(held):
        if shutil.disk_usage(run_folder).free < needed and Path(held[step]).stat().st_nlink == 1:
            _release(snapshot.state, held[step])


def _release(state: RunState, path: str) -> None:
    folder = Path(path).parent
    Path(path).unlink()
    if config_name := state.run.trainer.config_name:
        (folder / config_name).unlink(missing_ok=True)
    folder.rmdir()

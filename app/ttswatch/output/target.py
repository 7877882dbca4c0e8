"""Where a report goes: standard output, or a file that appears whole or not at all."""

import contextlib
import os
import shutil
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path

from ttslog.events import UnreadableError
from ttswatch.monitor.snapshot import Snapshot


def write_report(pieces: Iterable[str], target: str, opening: str, snapshots: Sequence[Snapshot]) -> None:
    """`opening` is how every report of this kind begins, which tells an earlier one from a file that matters."""
    data = (piece.encode() for piece in pieces)
    path = Path(target).expanduser()
    try:
        if target == "-" or _is_standard_output(path):
            sys.stdout.buffer.writelines(data)
            sys.stdout.flush()
        elif path.exists() and not path.is_file():
            with path.open("wb") as device:
                device.writelines(data)
        elif path.exists() and not _may_replace(path, opening, snapshots):
            raise UnreadableError(f"{target} exists and is not an earlier report, so it was left alone")
        else:
            _replace(path.resolve(), data)
    except BrokenPipeError:
        raise  # whoever was reading has had enough, which is no failure
    except OSError as error:
        raise UnreadableError(f"cannot write {target}: {(error.strerror or str(error)).lower()}") from None


def _is_standard_output(path: Path) -> bool:
    try:
        return os.path.samestat(path.stat(), os.fstat(sys.stdout.fileno()))
    except OSError:
        return False


def _may_replace(path: Path, opening: str, snapshots: Sequence[Snapshot]) -> bool:
    """An empty file is nothing to lose, unless a trainer may be about to write to it."""
    with path.open("rb") as file:
        head = file.read(len(opening))
    if head:
        return head == opening.encode()
    run_folders = [Path(each.state.seen.folder.path).resolve() for each in snapshots if each.state.seen.folder]
    return not any(path.resolve().is_relative_to(folder) for folder in run_folders)


def _replace(path: Path, data: Iterable[bytes]) -> None:
    partial = path.with_name(f".ttswatch-{os.urandom(4).hex()}.part")
    try:
        with partial.open("xb") as file:
            if path.exists():
                shutil.copymode(path, partial)
            file.writelines(data)
        partial.replace(path)
    finally:
        with contextlib.suppress(OSError):
            partial.unlink()

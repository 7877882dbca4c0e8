"""Private files that hold a copy of output which is not a file itself."""

import contextlib
import os
import shutil
import tempfile
import time
from pathlib import Path

import platformdirs

KEPT_FOR_DAYS = 14
STATE_SUFFIX = ".state"


def spool_folder() -> Path:
    return platformdirs.user_state_path("ttswatch") / "spool"


def new_spool(kind: str, folder: Path | None = None) -> Path:
    descriptor, name = tempfile.mkstemp(".log", _prefix(kind), folder or _tidy_folder())
    os.close(descriptor)
    return Path(name)


def new_mirror() -> Path:
    """A folder for the copies of another machine's files."""
    return Path(tempfile.mkdtemp(".mirror", _prefix("ssh"), _tidy_folder()))


def delete_spool(spool: Path) -> None:
    spool.unlink(missing_ok=True)
    spool.with_suffix(STATE_SUFFIX).unlink(missing_ok=True)


def _prefix(kind: str) -> str:
    return time.strftime(f"{kind}-%Y%m%d-%H%M%S-")


def _tidy_folder() -> Path:
    """Deletes what nothing has written to for `KEPT_FOR_DAYS`."""
    folder = spool_folder()
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    for pattern, delete in (("*.log", delete_spool), ("*.mirror", shutil.rmtree)):
        for old in folder.glob(pattern):
            with contextlib.suppress(OSError):
                if old.stat().st_mtime < time.time() - KEPT_FOR_DAYS * 86400:
                    delete(old)
    return folder

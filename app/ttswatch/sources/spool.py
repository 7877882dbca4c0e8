"""Private files that hold a copy of output which is not a file itself."""

import contextlib
import os
import tempfile
import time
from pathlib import Path

import platformdirs

KEPT_FOR_DAYS = 14


def new_spool(kind: str) -> Path:
    """Also deletes the spools that nothing has written to for `KEPT_FOR_DAYS`."""
    folder = platformdirs.user_state_path("ttswatch") / "spool"
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    for old in folder.glob("*.log"):
        with contextlib.suppress(OSError):
            if old.stat().st_mtime < time.time() - KEPT_FOR_DAYS * 86400:
                old.unlink()
    descriptor, name = tempfile.mkstemp(".log", time.strftime(f"{kind}-%Y%m%d-%H%M%S-"), folder)
    os.close(descriptor)
    return Path(name)

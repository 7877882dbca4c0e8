"""Fits the interpreter to a process that loads much code, reads in large pieces and then idles beside a training."""

import gc
import os
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from types import SimpleNamespace
from typing import Any

_BLAS_THREADS = "OPENBLAS_NUM_THREADS"
_SECONDS_TO_START = 1.5
_LARGEST_REUSED_BLOCK = 1536 << 10
# plotext typesets its whole manual and loads Pillow, and it and asyncio load OpenSSL. None means not installed.
_UNUSED: dict[str, Any] = {"plotext._doc.doc": SimpleNamespace(docs=None), "PIL": None, "ssl": None, "_hashlib": None}


def tune() -> None:
    _put_off_collecting()
    # numpy would start a spinning thread per core, for sums that are never done here. No child may inherit the limit.
    chosen = _BLAS_THREADS in os.environ
    os.environ.setdefault(_BLAS_THREADS, "1")
    import numpy

    if not chosen:
        del os.environ[_BLAS_THREADS]
    # Once it has freed a block this large, glibc keeps smaller ones, where it would fault them in anew for each piece.
    numpy.empty(_LARGEST_REUSED_BLOCK, numpy.uint8)


@contextmanager
def lean_imports() -> Iterator[None]:
    """Leaves out what the dashboard's libraries load and it never uses: a fifth of its start, a tenth of its memory."""
    hidden = {name: stand_in for name, stand_in in _UNUSED.items() if name not in sys.modules}
    sys.modules.update(hidden)
    try:
        yield
    finally:
        for name in hidden:
            del sys.modules[name]


def _put_off_collecting() -> None:
    """Nearly all that a start allocates is code, which never becomes garbage."""

    def collect_the_rest() -> None:
        gc.freeze()
        gc.enable()

    timer = threading.Timer(_SECONDS_TO_START, collect_the_rest)
    timer.daemon = True
    gc.disable()
    timer.start()

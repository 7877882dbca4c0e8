"""A script that copies a trainer's output to its own, and never stops reading. It outlives whoever started it.

Its orders are JSON in an environment variable. With a `command` it starts the trainer; without, it reads its input.
Its stderr is the state file, in which it records the trainer's PID and how it ended.
"""

import contextlib
import json
import os
import select
import signal
import subprocess
import time
from collections.abc import Sequence
from typing import Any

ORDERS = "TTSWATCH_DRAIN"
_STATE_BYTES = 4095
_CHUNK = 1 << 16
_LAST_WORDS_SECONDS = 2.0


def record(descriptor: int, state: dict[str, Any]) -> None:
    """Always the same length and in place, so that it needs no new room on a full disk."""
    os.lseek(descriptor, 0, os.SEEK_SET)
    os.write(descriptor, f"{json.dumps(state):{_STATE_BYTES}}\n".encode())


def _update(state: dict[str, Any], **news: Any) -> None:
    state.update(news)
    with contextlib.suppress(OSError):
        record(2, state)


def _copy(source: int, targets: Sequence[int]) -> bool:
    """False at the end of the input."""
    data = os.read(source, _CHUNK)
    for target in targets:
        # With the disk full, lost output is better than a broken pipe, which would end the training.
        with contextlib.suppress(OSError):
            rest = data
            while rest:
                rest = rest[os.write(target, rest) :]
    return bool(data)


def _copy_for(source: int, targets: Sequence[int], seconds: float) -> bool:
    return not select.select([source], [], [], seconds)[0] or _copy(source, targets)


def _run(orders: dict[str, Any], state: dict[str, Any]) -> None:
    source, sink = os.pipe()
    try:
        trainer = subprocess.Popen(
            orders["command"], cwd=orders["folder"], stdout=sink, stderr=sink, start_new_session=True
        )
    except OSError as error:
        _update(state, errno=error.errno, ended=True)
        return
    os.close(sink)
    _update(state, pid=trainer.pid)
    targets = [1, *orders["echo"]]
    while trainer.poll() is None and _copy_for(source, targets, 0.2):
        pass
    status = trainer.wait()
    # What is still in the pipe belongs before the ending, but a worker that was left behind may hold it open for ever.
    deadline = time.monotonic() + _LAST_WORDS_SECONDS
    while _copy_for(source, targets, 0.2) and time.monotonic() < deadline:
        pass
    _update(state, status=status, ended=True)
    for echo in orders["echo"]:
        os.close(echo)
    while _copy(source, [1]):
        pass


def main() -> None:
    for name in ("SIGTERM", "SIGINT", "SIGHUP", "SIGUSR1", "SIGUSR2"):
        if hasattr(signal, name):  # a handler, because a trainer would inherit an ignored signal
            signal.signal(getattr(signal, name), lambda *_: None)
    orders = json.loads(os.environ.pop(ORDERS))
    if "command" in orders:
        _run(orders, orders["state"])
        return
    while _copy(0, [1]):
        pass
    _update(orders["state"], ended=True)


if __name__ == "__main__":
    main()

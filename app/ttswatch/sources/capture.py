"""A trainer's output, saved by a detached process, so that nothing which happens to ttswatch reaches the trainer.

It imports nothing slow: a capture starts before the rest of the program has loaded.
"""

import contextlib
import json
import os
import platform
import shlex
import subprocess
import sys
import tempfile
import time
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, BinaryIO

from ttswatch.sources import drain
from ttswatch.sources.spool import STATE_SUFFIX, new_spool, spool_folder

_PARTS_OF_IDENTITY = ("CUDA_VISIBLE_DEVICES", "SLURM_JOB_ID", "SLURM_STEP_ID", "SLURM_PROCID")
_POLL_SECONDS = 0.02


class Capture:
    """The drain holds a lock on the state file while it lives, and each ttswatch in charge holds one on the log."""

    def __init__(self, log: Path, process: "subprocess.Popen[bytes] | None" = None) -> None:
        self.log = log
        self._process = process
        self._state_file = log.with_suffix(STATE_SUFFIX)
        self._state: dict[str, Any] = {}
        self._attendance: BinaryIO | None = None
        self._refresh()

    @property
    def is_new(self) -> bool:
        return self._process is not None

    @property
    def pid(self) -> int | None:
        return self._state.get("pid")

    @property
    def folder(self) -> Path | None:
        """Where the trainer was started."""
        return Path(self._state["folder"]) if self._state.get("folder") else None

    @property
    def status(self) -> int | None:
        """The trainer's exit status once `ended`, or minus its signal's number."""
        return self._state.get("status")

    def ended(self) -> bool:
        if self._state.get("ended"):
            return True
        gone = self._drain_is_gone()  # asked first, so that what it recorded on its way out is read below
        self._refresh()
        return gone or bool(self._state.get("ended"))

    def wait(self, seconds: float = float("inf")) -> bool:
        deadline = time.monotonic() + seconds
        while not (ended := self.ended()) and time.monotonic() < deadline:
            time.sleep(_POLL_SECONDS)
        return ended

    def send_signal(self, number: int, *, group: bool) -> None:
        """Only while the drain vouches that the PID is still the trainer's."""
        if self.pid and not self.ended():
            with contextlib.suppress(ProcessLookupError):
                (os.killpg if group else os.kill)(self.pid, number)

    def goes_on(self) -> str:
        again = f"ttswatch {shlex.quote(str(self.log))}"
        return f"The training goes on, and its output is still being saved. To watch it again: {again}"

    def attend(self) -> None:
        with contextlib.suppress(OSError):
            self._attendance = self.log.open("rb")
            _lock(self._attendance, exclusive=False)

    def is_attended(self) -> bool:
        return _is_locked(self.log, exclusive=True)

    def is_running(self, identity: str) -> bool:
        return self._state.get("identity") == identity and self._state["locked"] and not self.ended()

    def await_start(self) -> None:
        """Raises the OSError with which the trainer could not be started."""
        while not self.ended() and self.pid is None:
            time.sleep(_POLL_SECONDS / 4)
        if number := self._state.get("errno"):
            raise NotStartedError(number, os.strerror(number))

    def _drain_is_gone(self) -> bool:
        if self._process:
            return self._process.poll() is not None
        can_tell = self._state.get("locked") and self._state.get("host") == platform.node()
        return bool(can_tell) and not _is_locked(self._state_file, exclusive=False)

    def _refresh(self) -> None:
        with contextlib.suppress(OSError, ValueError), self._state_file.open("rb") as file:
            self._state = dict(json.loads(file.readline()))


class NotStartedError(OSError):
    """The trainer's command itself is at fault."""


def capture_pipe(descriptor: int) -> Capture:
    return _start("pipe", {}, {}, descriptor, os.environ)


def capture_if_pipe(name: str) -> Capture | None:
    if name == "-":
        return None if os.isatty(0) else capture_pipe(0)
    if not Path(name).is_fifo():
        return None
    with Path(name).open("rb", buffering=0) as pipe:
        return capture_pipe(pipe.fileno())


def capture_command(command: Sequence[str], environment: Mapping[str, str], echo: int | None) -> Capture:
    """`echo` is a descriptor that gets a copy of the output. The trainer never gets the terminal's keyboard."""
    echoes = [] if echo is None else [os.dup(echo)]
    folder = str(Path.cwd())
    orders = {"command": list(command), "folder": folder, "echo": echoes}
    keyboard = subprocess.DEVNULL if os.isatty(0) else None
    try:
        state = {"identity": _identity(command), "folder": folder}
        capture = _start("command", state, orders, keyboard, {**environment, "PYTHONUNBUFFERED": "1"})
    finally:
        for descriptor in echoes:
            os.close(descriptor)
    capture.attend()
    return capture


def running_captures(command: Sequence[str]) -> list[Capture]:
    """The trainers that this command started in this folder and that are still running, the newest first."""
    captures = (Capture(log) for log in sorted(spool_folder().glob("command-*.log"), reverse=True))
    identity = _identity(command)
    return [each for each in captures if each.is_running(identity)]


def capture_at(path: Path) -> Capture | None:
    is_spool = path.suffix == ".log" and path.name.startswith(("pipe-", "command-"))
    return Capture(path) if is_spool and path.with_suffix(STATE_SUFFIX).is_file() else None


def _identity(command: Sequence[str]) -> str:
    import hashlib  # loads OpenSSL, which watching a file has no use for

    parts = [platform.node(), str(Path.cwd()), *command, *(os.environ.get(name) for name in _PARTS_OF_IDENTITY)]
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()


def _start(
    kind: str, state: dict[str, Any], orders: dict[str, Any], source: int | None, environment: Mapping[str, str]
) -> Capture:
    def start_in(folder: Path | None) -> Capture:
        log = new_spool(kind, folder)
        log.with_suffix(STATE_SUFFIX).touch(0o600)
        with log.open("ab") as output, log.with_suffix(STATE_SUFFIX).open("r+b") as state_file:
            whole = state | {"host": platform.node(), "locked": _lock(state_file, exclusive=True) is True}
            drain.record(state_file.fileno(), whole)
            script = Path(drain.__file__)
            # Neither word of its command line names ttswatch or the trainer, so no pkill aimed at those finds it.
            process = subprocess.Popen(
                [os.path.realpath(sys.executable), "-I", "-S", script.name],
                cwd=script.parent,
                env={**environment, drain.ORDERS: json.dumps(orders | {"state": whole})},
                stdin=source,
                stdout=output,
                stderr=state_file,
                pass_fds=orders.get("echo", ()),
                start_new_session=True,
                creationflags=getattr(subprocess, "DETACHED_PROCESS", 0),
            )
        return Capture(log, process)

    try:
        return start_in(None)
    except OSError:  # a home that is read-only or over its quota is no reason to lose a training
        return start_in(Path(tempfile.gettempdir()))


def _lock(file: BinaryIO, *, exclusive: bool) -> bool | None:
    """False if someone else holds it, and None where there are no locks."""
    if sys.platform == "win32":
        return None
    import fcntl

    try:
        fcntl.flock(file, (fcntl.LOCK_EX if exclusive else fcntl.LOCK_SH) | fcntl.LOCK_NB)
    except OSError as error:
        return False if isinstance(error, BlockingIOError) else None
    return True


def _is_locked(path: Path, *, exclusive: bool) -> bool:
    try:
        with path.open("r+b") as file:
            return _lock(file, exclusive=exclusive) is False
    except OSError:
        return False

"""`ttswatch.watch`: the small part that lives in the training process.

Reading, drawing and notifying are done by another process, so they cannot hold this one's interpreter lock, share its
matplotlib or take it down, and they can still tell someone when this one is killed.
"""

import atexit
import contextlib
import json
import os
import subprocess
import sys
import threading
import time
from collections.abc import Iterable
from pathlib import Path

from ttswatch.notebook.orders import STOP, Frame, Orders

Words = str | Iterable[str] | None

_START = "import sys; sys.path[:] = sys.argv[1:]; from ttswatch.notebook.worker import main; main()"
_LONGEST_WAIT_AT_EXIT = 15.0
_current: "Watcher | None" = None


def watch(
    output_path: str | os.PathLike[str], notify: Words = None, *, notify_on: Words = None, format: str | None = None
) -> "Watcher":
    """Follow the runs in `output_path` from now on, in place of whatever was watched before. Returns at once.

    `notify` is one Apprise URL or several, for critical alerts; `notify_on` may add "warnings" and "endings".
    Nothing is raised: a problem is shown where the charts would be.
    """
    global _current
    if _current:
        _current.stop()
    _current = Watcher()
    with _current.guard():
        _current.start(Path(output_path).expanduser().absolute(), notify, notify_on, format)
    return _current


def _listed(words: Words) -> list[str]:
    return list(filter(None, [words] if isinstance(words, str) else words or ()))


class Watcher:
    """One output of a notebook, kept up to date. Outside a notebook, a line on stderr for each change of state."""

    def __init__(self) -> None:
        shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
        self._publisher = shell.display_pub if shell and hasattr(shell, "kernel") else None
        self._output_id = f"ttswatch-{os.urandom(8).hex()}"
        self._shown = self._muted = False
        self._process: subprocess.Popen[bytes] | None = None
        self._owner = os.getpid()
        self._drawn_last = threading.Event()

    def start(self, path: Path, notify: Words, notify_on: Words, format: str | None, is_cell: bool = False) -> None:
        orders = Orders(
            str(path), is_cell, time.time(), _listed(notify), _listed(notify_on), format, bool(self._publisher)
        )
        line = json.dumps(orders)
        if self._publisher:
            self._show(Frame("ttswatch: starting"))
        self._process = subprocess.Popen(
            [sys.executable, "-c", _START, *map(str, sys.path)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            start_new_session=True,  # a kernel's interrupt goes to its whole process group
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )
        self._send(line)
        atexit.register(self._leave)
        threading.Thread(target=self._relay, args=(self._process,), name="ttswatch", daemon=True).start()

    def stop(self) -> None:
        """Returns at once. The output stays as it is, and notifications under way are still sent."""
        self._send(json.dumps(STOP))

    def finish(self, status: int, patience: float) -> None:
        """A watched cell has ended. Gives its last picture a moment, so that a notebook run as a batch saves it."""
        self._send(json.dumps(status))
        if self._process:
            self._drawn_last.wait(patience)

    def guard(self) -> contextlib.ExitStack:
        """A context that shows an error in place of raising it."""

        def explain(_kind: object, error: BaseException | None, _traceback: object) -> bool:
            if isinstance(error, Exception):
                self._show(Frame(f"ttswatch is not watching: {error}"))
            return isinstance(error, Exception)

        stack = contextlib.ExitStack()
        stack.push(explain)
        return stack

    def _send(self, line: str) -> None:
        if self._process and self._process.stdin and os.getpid() == self._owner:
            with contextlib.suppress(OSError, ValueError):
                self._process.stdin.write(f"{line}\n".encode())
                self._process.stdin.flush()

    def _relay(self, process: subprocess.Popen[bytes]) -> None:
        with contextlib.suppress(OSError), process:
            for line in process.stdout or ():
                with contextlib.suppress(ValueError, TypeError):
                    self._show(Frame(*json.loads(line)))
        if not self._drawn_last.is_set():
            gone = f"ttswatch is no longer watching: its process ended with status {process.returncode}."
            self._show(Frame(f"{gone} The training is not affected.", last=True))
        atexit.unregister(self._leave)

    def _show(self, frame: Frame) -> None:
        with contextlib.suppress(Exception):  # such as a closed stderr
            if self._publisher and not self._muted:
                data = {"text/plain": frame.text} | ({"text/html": frame.html} if frame.html else {})
                self._publisher.publish(data, transient={"display_id": self._output_id}, update=self._shown)
                self._shown = True
            elif frame.text and not self._muted:
                print(frame.text, file=sys.stderr, flush=True)
        if frame.last:
            self._drawn_last.set()

    def _leave(self) -> None:
        """A script's last act is often its crash, and a scheduler kills what is left when the script ends."""
        self.stop()
        self._muted = bool(self._publisher)  # a kernel's sockets are closing
        if self._process and os.getpid() == self._owner:
            deadline = time.monotonic() + _LONGEST_WAIT_AT_EXIT
            self._drawn_last.wait(_LONGEST_WAIT_AT_EXIT)
            with contextlib.suppress(subprocess.TimeoutExpired):
                self._process.wait(max(0.0, deadline - time.monotonic()))

    def _ipython_display_(self) -> None:
        """It has an output already."""

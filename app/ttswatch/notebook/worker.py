"""The process that watches for a notebook or a script: orders come on stdin, and frames go to stdout."""

import contextlib
import io
import json
import os
import threading
import time

from ttslog.events import UnreadableError
from ttswatch.monitor.monitor import SETTLING_SECONDS, Monitor
from ttswatch.monitor.snapshot import Snapshot
from ttswatch.notebook.orders import STOP, Frame, Orders
from ttswatch.notebook.painter import Painter
from ttswatch.notebook.showing import trainer_named
from ttswatch.notebook.sources import CellSource, folder_since
from ttswatch.output.notify import Notifier, open_notifier
from ttswatch.preferences import Preferences, load_preferences
from ttswatch.run.phrases import plain

_NICENESS = 10
_LAST_WORDS_SECONDS = 10.0
_LONGEST_GOODBYE, _LONGEST_VIGIL = 120.0, 8 * 3600.0


class _Parent:
    """The training process, as far as it can be known from here."""

    def __init__(self) -> None:
        self.done = threading.Event()
        self.word: str | int | None = None  # None once `done` means that it was killed
        self._pid = os.getppid()
        self._pipe = io.FileIO(0, closefd=False)  # unbuffered: Python aborts at exit if a thread holds stdin's lock
        self.orders = Orders(*json.loads(self._pipe.readline()))
        threading.Thread(target=self._listen, daemon=True).start()

    def _listen(self) -> None:
        self.word = json.loads(self._pipe.readline() or "null")
        self.done.set()
        time.sleep(_LONGEST_VIGIL if self.word is None else _LONGEST_GOODBYE)
        os._exit(1)  # a read from a dead mount never returns

    def is_done(self) -> bool:
        """A data loader's workers inherit the pipe, and can keep it open after their parent's death."""
        return self.done.is_set() or os.getppid() != self._pid

    def show(self, frame: Frame | None) -> None:
        if frame and not (self.is_done() and self.word is None):
            with contextlib.suppress(OSError):
                print(json.dumps(frame), flush=True)


def main() -> None:
    with contextlib.suppress(AttributeError, OSError):
        os.nice(_NICENESS)
    parent = _Parent()
    try:
        _Watch(parent).run()
    except Exception as error:
        why = error if isinstance(error, UnreadableError) else repr(error)
        parent.show(Frame(plain(f"ttswatch is not watching: {why}. The training is not affected."), last=True))


class _Watch:
    def __init__(self, parent: _Parent) -> None:
        orders = parent.orders
        self._parent = parent
        self._cell = CellSource(orders.path) if orders.is_cell else None
        self._monitor = Monitor(self._cell or folder_since(orders.path, orders.since), trainer_named(orders.format))
        self._painter = Painter(orders.rich)
        self._problems: list[str] = []
        self._notifier = self._open_notifier(orders)
        self._problems += self._notifier.mistakes()

    def _open_notifier(self, orders: Orders) -> Notifier:
        try:
            lasting = load_preferences()
        except UnreadableError as error:
            self._problems.append(str(error))
            lasting = Preferences()
        return open_notifier(orders.notify, None, orders.notify_on, lasting)

    def run(self) -> None:
        try:
            while not self._parent.is_done():
                self._draw(self._poll())
                self._parent.done.wait(SETTLING_SECONDS)
            snapshot = self._last_look()
            notices = self._notifier.notices()
            self._draw(snapshot, "The cell has ended." if self._cell else "No longer watching.")
        finally:
            self._notifier.close()
        if self._notifier.notices() != notices:
            self._draw(snapshot, "No longer watching.")

    def _poll(self) -> Snapshot:
        snapshot = self._monitor.poll()
        self._notifier.consider(snapshot)
        return snapshot

    def _draw(self, snapshot: Snapshot, farewell: str = "") -> None:
        notices = [*self._problems, *self._notifier.notices()]
        self._parent.show(self._painter.frame(snapshot, notices, time.monotonic(), farewell))

    def _last_look(self) -> Snapshot:
        word = self._parent.word
        if self._cell:
            self._cell.end(word)
            return self._poll()
        snapshot = self._poll()
        if not self._notifier.channels:
            return snapshot
        if word == STOP:
            time.sleep(max(0.0, SETTLING_SECONDS - snapshot.state.seen.quiet))
            return self._poll()
        killed_at = time.monotonic()
        while keeps_vigil(snapshot, time.monotonic() - killed_at):
            time.sleep(SETTLING_SECONDS)
            snapshot = self._poll()
        return snapshot


def keeps_vigil(snapshot: Snapshot, since_the_kill: float) -> bool:
    """A killed kernel may or may not have been the trainer. Stay until the log goes on, or its silence is reported."""
    state = snapshot.state
    goes_on = since_the_kill - state.seen.quiet > _LAST_WORDS_SECONDS
    return state.seen.seen_growing and not (goes_on or state.status.ended or snapshot.health == "critical")

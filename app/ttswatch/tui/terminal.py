"""What kind of terminal this is, and whether it is still there."""

import os
import select
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from ttswatch.sources import SIGNALLED

_HUNG_UP = 129  # as a shell reports it
_SECONDS_TO_LEAVE = 3
_LIGHT_BACKGROUNDS = ("7", "15")


def speaks_utf8() -> bool:
    """By the locale's name. Python itself answers UTF-8 in the C locale, and sets LC_CTYPE to make it so."""
    coerced = sys.flags.utf8_mode and os.environ.get("LC_CTYPE") == "C.UTF-8"
    variables = ("LC_ALL", "LANG") if coerced else ("LC_ALL", "LC_CTYPE", "LANG")
    name = next(filter(None, map(os.environ.get, variables)), "")
    return name not in ("C", "POSIX") and "utf" in (name.partition(".")[2] or sys.stderr.encoding).lower()


def has_light_background() -> bool:
    return os.environ.get("COLORFGBG", "").rpartition(";")[2] in _LIGHT_BACKGROUNDS


@contextmanager
def leaving_in_order(leave: Callable[[int], object]) -> Iterator[None]:
    """Calls `leave` with an exit status on a signal or a hang-up, so that the terminal is restored."""
    left = threading.Event()

    def leave_or_die(status: int) -> None:
        """A terminal that has stopped reading would keep the dashboard from ever closing."""
        leave(status)
        if not left.wait(_SECONDS_TO_LEAVE):
            os._exit(status)

    def on_signal(number: int, _: object) -> None:
        threading.Thread(target=leave_or_die, args=(SIGNALLED + number,), daemon=True).start()

    numbers = [getattr(signal, name) for name in ("SIGTERM", "SIGINT", "SIGHUP", "SIGQUIT") if hasattr(signal, name)]
    before = {each: signal.signal(each, on_signal) for each in numbers if signal.getsignal(each) != signal.SIG_IGN}
    if hasattr(select, "poll") and os.isatty(0):
        threading.Thread(target=_await_hang_up, args=(leave_or_die,), daemon=True).start()
    try:
        yield
    finally:
        left.set()
        for number, handler in before.items():
            signal.signal(number, handler)


def _await_hang_up(leave: Callable[[int], object]) -> None:
    """Under nohup no signal comes, and Textual would read the closed terminal in a tight loop."""
    terminal = select.poll()
    terminal.register(0, select.POLLHUP)
    if any(events & select.POLLHUP for _, events in terminal.poll()):
        nowhere = os.open(os.devnull, os.O_RDWR)
        for descriptor in (0, 1, 2):
            os.dup2(nowhere, descriptor)
        leave(_HUNG_UP)

"""What kind of terminal this is, and whether it is still there."""

import os
import select
import sys
import threading
import time
from collections.abc import Callable

HUNG_UP = 129  # as a shell reports SIGHUP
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


def leave_on_hang_up(leave: Callable[[], object]) -> None:
    """Under nohup no signal comes, and Textual would read the closed terminal in a tight loop."""
    if hasattr(select, "poll") and os.isatty(0):
        threading.Thread(target=_await_hang_up, args=(leave,), daemon=True).start()


def _await_hang_up(leave: Callable[[], object]) -> None:
    terminal = select.poll()
    terminal.register(0, select.POLLHUP)
    if any(events & select.POLLHUP for _, events in terminal.poll()):
        nowhere = os.open(os.devnull, os.O_RDWR)
        for descriptor in (0, 1, 2):
            os.dup2(nowhere, descriptor)
        try:
            leave()
            time.sleep(_SECONDS_TO_LEAVE)
        finally:
            os._exit(HUNG_UP)

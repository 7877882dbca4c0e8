"""`ttswatch -- python train.py`: starts the trainer or finds it again, and stays out of its way."""

import argparse
import os
import shlex
import signal
import sys
from typing import TYPE_CHECKING

from ttswatch.cli.telling import INTERRUPTED, UNUSABLE, complain, has_screen, tell
from ttswatch.cli.tuning import tune
from ttswatch.output import URLS_VARIABLE
from ttswatch.sources import SIGNALLED
from ttswatch.sources.capture import Capture, NotStartedError, capture_command, running_captures
from ttswatch.sources.spool import delete_spool

if TYPE_CHECKING:
    from ttswatch.cli.settings import Settings

_SECONDS_TO_SAVE = 120


def run_wrapped(options: argparse.Namespace) -> int:
    if os.name == "nt":
        complain("-- needs Linux or macOS; here, use: python -u train.py 2>&1 | ttswatch -")
        return UNUSABLE
    try:
        return _attended(options) if has_screen() and os.isatty(0) else _unattended(options)
    except NotStartedError as error:
        complain(options.command[0], f"cannot be started: {(error.strerror or '').lower()}")
        return UNUSABLE


def _attended(options: argparse.Namespace) -> int:
    """Someone is there to mend a mistake, so one is refused before anything is started."""
    tune()
    from ttswatch.cli.settings import Settings

    settings = Settings(options)
    if settings.mistakes:
        complain(settings.mistakes[0])
        return UNUSABLE
    capture = next(iter(running_captures(options.command)), None)
    if capture:
        question = f"This command is already training here (PID {capture.pid})."
        if _ask(f"{question} Reattach to it, or start a second trainer? [R/second] ") == "second":
            capture = None
    try:
        capture = capture or _start(options, echo=None)
    except NotStartedError:
        raise
    except OSError as error:
        complain(f"nothing was started, since its output could not be saved: {error.strerror}")
        return UNUSABLE
    capture.attend()
    for number in (signal.SIGTERM, signal.SIGUSR1, signal.SIGUSR2) if options.plain else ():
        signal.signal(number, lambda number, _: sys.exit(SIGNALLED + number))
    try:
        _watch_and_ask(capture, settings)
    finally:
        _say_goodbye(capture)
    return _status(capture) if capture.ended() else 0


def _watch_and_ask(capture: Capture, settings: "Settings") -> None:
    from ttswatch.cli.live import Display, follow
    from ttswatch.cli.reports import report
    from ttswatch.sources.command import CommandSource

    options = settings.options
    source = CommandSource(capture, options.command)
    try:
        if options.report:
            report([source], settings)
        else:
            follow([source], settings, Display.LINES if options.plain else Display.DASHBOARD)
    except KeyboardInterrupt:
        if not capture.ended() and _ask("\nLeave the trainer running, or stop it? [L/stop] ") in ("s", "stop"):
            source.stop_by_hand()
    if source.stopped_because and not capture.ended():
        tell("Waiting for the trainer to end; it may be saving. Ctrl-C leaves it to finish alone.")
        capture.wait(_SECONDS_TO_SAVE)


def _unattended(options: argparse.Namespace) -> int:
    """As in a batch job, which ends when this process does: whatever goes wrong here, it waits for the trainer."""
    forwarder = _Forwarder()
    capture = next((each for each in running_captures(options.command) if not each.is_attended()), None)
    if capture:
        capture.attend()
        complain(f"this command is already training here (PID {capture.pid}), so it is watched, not started again")
    else:
        try:
            capture = _start(options, echo=2 if options.report else 1)
        except NotStartedError:
            raise
        except OSError as error:
            complain(f"running the trainer unwatched, since its output cannot be saved: {error.strerror}")
            return _become(options.command)
    forwarder.aim_at(capture)
    try:
        try:
            _watch_aside(capture, options)
        except Exception as error:
            complain(f"no longer watching, after an error of its own; the training goes on: {error!r}")
        capture.wait()
    except KeyboardInterrupt:
        _say_goodbye(capture)
        return INTERRUPTED
    return _status(capture)


def _watch_aside(capture: Capture, options: argparse.Namespace) -> None:
    tune()
    from ttswatch.cli.live import Display, follow
    from ttswatch.cli.reports import report
    from ttswatch.cli.settings import Settings
    from ttswatch.sources.command import CommandSource

    settings = Settings(options)
    for mistake in settings.mistakes:
        complain(f"{mistake} (going on without it)")
    source = CommandSource(capture, options.command)
    if options.report:
        report([source], settings)
    else:
        follow([source], settings, Display.ASIDES)


class _Forwarder:
    """To the trainer alone, as if ttswatch were not in between: USR1 would kill the workers of its group."""

    def __init__(self) -> None:
        self._capture: Capture | None = None
        self._early: list[int] = []
        for number in (signal.SIGTERM, signal.SIGUSR1, signal.SIGUSR2):
            signal.signal(number, self._forward)

    def aim_at(self, capture: Capture) -> None:
        self._capture = capture
        for number in self._early:
            self._forward(number)

    def _forward(self, number: int, _: object = None) -> None:
        if self._capture:
            self._capture.send_signal(number, group=False)
        else:
            self._early.append(number)


def _environment() -> dict[str, str]:
    """Trainers and their loggers record the environment."""
    return {name: value for name, value in os.environ.items() if name != URLS_VARIABLE}


def _start(options: argparse.Namespace, echo: int | None) -> Capture:
    capture = capture_command(options.command, _environment(), echo)
    try:
        capture.await_start()
    except NotStartedError:
        delete_spool(capture.log)
        raise
    return capture


def _become(command: list[str]) -> int:
    try:
        os.execvpe(command[0], command, _environment())
    except OSError as error:
        raise NotStartedError(error.errno, error.strerror) from None


def _ask(question: str) -> str:
    print(question, end="", file=sys.stderr, flush=True)
    return sys.stdin.readline().strip().lower()


def _say_goodbye(capture: Capture) -> None:
    log = shlex.quote(str(capture.log))
    if capture.ended():
        tell(f"The trainer has ended. To see its output again: ttswatch {log}")
        return
    tell(f"The trainer is still running, as PID {capture.pid}. Its output goes to {capture.log}")
    tell(f"To reattach, run the same command in this folder, or: ttswatch {log}")
    tell(f"To stop it: kill -TERM -{capture.pid}")


def _status(capture: Capture) -> int:
    if capture.status is None:
        complain("the process that saved the trainer's output was killed, so the trainer's status is not known")
        return 1
    return capture.status if capture.status >= 0 else SIGNALLED - capture.status

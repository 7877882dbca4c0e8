"""Follows sources for as long as the user or the training wants."""

import os
import sys
from collections.abc import Sequence
from enum import Enum, auto

from ttslog.events import UnreadableError
from ttswatch.cli.settings import Settings
from ttswatch.cli.telling import CRITICAL, UNUSABLE, complain, has_screen, tell
from ttswatch.cli.tuning import lean_imports
from ttswatch.monitor.monitor import Monitor
from ttswatch.output.companions import Companions
from ttswatch.output.keep_good import Keeper
from ttswatch.output.plain import Narrator, follow_as_lines
from ttswatch.output.stopping import Stopper
from ttswatch.sources.command import CommandSource
from ttswatch.sources.gpu import read_gpus
from ttswatch.sources.local import LocalSource
from ttswatch.sources.source import Source


class Display(Enum):
    DASHBOARD = auto()
    LINES = auto()
    ASIDES = auto()  # lines on stderr, beside the trainer's own output


def follow(sources: Sequence[Source], settings: Settings, display: Display) -> int:
    monitors = [Monitor(each, settings.trainer, gpus=read_gpus if each.on_this_machine else tuple) for each in sources]
    if not all(_is_worth_following(monitor, settings, display) for monitor in monitors):
        return UNUSABLE
    companions = _companions(sources[0], settings)
    try:
        if display is Display.DASHBOARD:
            with lean_imports():
                from ttswatch.tui.start import show_dashboard

            _take_the_keyboard()
            return show_dashboard(monitors, companions, settings.preferences)
        return _as_lines(monitors, companions, settings, display)
    finally:
        for failure in companions.close():
            tell(failure)


def _is_worth_following(monitor: Monitor, settings: Settings, display: Display) -> bool:
    source, options = monitor.source, settings.options
    # A script with a mistyped path should fail, not wait for ever; but one that asked to be told of trouble should.
    means_to_wait = display is Display.DASHBOARD or options.plain or options.keep_good or settings.notifier.channels
    try:
        if not isinstance(source, CommandSource):
            monitor.refuse_unreadable()
        if isinstance(source, LocalSource) and not means_to_wait and not source.exists():
            raise UnreadableError(f"{source.why_empty()} (--plain waits for it)")
    except UnreadableError as error:
        complain(source.label, error)
        return False
    return True


def _companions(source: Source, settings: Settings) -> Companions:
    options = settings.options
    # By the time a run is known to be ruined, the trainer may have rotated its last good checkpoint out.
    keeper = Keeper(always=options.keep_good or options.stop_on_divergence)
    stopper = Stopper(source, keeper, settings.notifier, options.grace) if isinstance(source, CommandSource) else None
    return Companions(keeper, notifier=settings.notifier, stopper=stopper, bell=settings.preferences.bell)


def _as_lines(monitors: Sequence[Monitor], companions: Companions, settings: Settings, display: Display) -> int:
    aside = display is Display.ASIDES
    narrator = Narrator(sys.stdout, settings.preferences.ascii, bell=settings.preferences.bell and has_screen())
    if aside:
        narrator = Narrator(sys.stderr, settings.preferences.ascii, prefix="ttswatch: ")
    status = 0
    for monitor, last in zip(monitors, follow_as_lines(monitors, companions, narrator), strict=True):
        try:
            monitor.refuse_unknown(last)
        except UnreadableError as error:
            complain(monitor.source.label, error)
            status = UNUSABLE
        status = max(status, CRITICAL if last.health == "critical" else 0)
    return status


def _take_the_keyboard() -> None:
    """Put the terminal on standard input if a pipe was there, which a dashboard would read as keys."""
    if not os.isatty(0):
        terminal = os.open("CONIN$" if os.name == "nt" else os.ttyname(1), os.O_RDWR)
        os.dup2(terminal, 0)
        os.close(terminal)

"""The options, completed from the environment and the user's files."""

import argparse
import os
from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING, TypeVar

from ttslog.events import UnreadableError
from ttslog.trainer import Trainer
from ttslog.trainers import TRAINERS
from ttswatch.alerts.doctor import user_diagnoses
from ttswatch.cli.options import URLS_VARIABLE
from ttswatch.preferences import Preferences, load_preferences

if TYPE_CHECKING:
    from ttswatch.output.notify import Notifier

_Result = TypeVar("_Result")


class Settings:
    """What is mistaken is left out and listed in `mistakes`, so that a running trainer can still be watched."""

    def __init__(self, options: argparse.Namespace) -> None:
        self.options = options
        self.mistakes: list[str] = []
        self._preferences = self._attempt(load_preferences) or Preferences()
        self._attempt(user_diagnoses)
        self.trainer = self._attempt(self._choose_trainer)
        self.bell = self._preferences.bell and not options.no_bell
        self.ascii_only = self._preferences.ascii or options.ascii
        if not options.report:
            self.mistakes += self.notifier.mistakes()

    @cached_property
    def notifier(self) -> "Notifier":
        """The demo's alert is made up, so it goes only to channels on its own command line."""
        from ttswatch.output.notify import ENDINGS, WARNINGS, Notifier

        options, lasting = self.options, self._preferences
        urls = options.notify or ([] if options.demo else os.environ.get(URLS_VARIABLE, "").split() or lasting.notify)
        command = options.on_alert or (None if options.demo else lasting.on_alert)
        also = {word.strip() for words in options.notify_on or lasting.notify_on for word in words.split(",")}
        if also - {WARNINGS, ENDINGS}:
            self.mistakes.append(
                f"{'--notify-on' if options.notify_on else 'notify_on'} takes {WARNINGS} and {ENDINGS}"
            )
        return Notifier(urls, command, also)

    def _choose_trainer(self) -> Trainer | None:
        if self.options.pattern is None:
            return TRAINERS.get(self.options.format)
        from ttslog.trainers.pattern import trainer_for_pattern

        return trainer_for_pattern(self.options.pattern)

    def _attempt(self, read: Callable[[], _Result]) -> _Result | None:
        try:
            return read()
        except UnreadableError as error:
            self.mistakes.append(str(error))
            return None

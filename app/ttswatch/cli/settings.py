"""The options, completed from the environment and the user's files."""

import argparse
from collections.abc import Callable
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, TypeVar

from ttslog.events import UnreadableError
from ttslog.trainer import Trainer
from ttslog.trainers import TRAINERS
from ttswatch.alerts.doctor import user_diagnoses
from ttswatch.preferences import Preferences, load_preferences

if TYPE_CHECKING:
    from ttswatch.output.notify import Notifier

_Result = TypeVar("_Result")


class Settings:
    """What is mistaken is left out and listed in `mistakes`, so that a running trainer can still be watched."""

    def __init__(self, options: argparse.Namespace) -> None:
        self.options = options
        self.mistakes: list[str] = []
        lasting = self._attempt(load_preferences) or Preferences()
        self.preferences = replace(
            lasting, bell=lasting.bell and not options.no_bell, ascii=lasting.ascii or options.ascii
        )
        self._attempt(user_diagnoses)
        self.trainer = self._attempt(self._choose_trainer)
        if not options.report:
            self.mistakes += self.notifier.mistakes()

    @cached_property
    def notifier(self) -> "Notifier":
        """The demo's alert is made up, so it goes only to channels on its own command line."""
        from ttswatch.output.notify import Notifier, open_notifier

        urls, command, also = self.options.notify or (), self.options.on_alert, self.options.notify_on or ()
        if self.options.demo and not urls:
            return Notifier((), command, also)
        return open_notifier(urls, command, also, Preferences() if self.options.demo else self.preferences)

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

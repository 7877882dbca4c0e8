"""The screens. Each but the first is imported when its key is pressed, so that the first is up sooner."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ttswatch.tui.screens.base import BaseScreen


def screen_named(name: str) -> "type[BaseScreen]":
    kind: type[BaseScreen] = getattr(import_module(f"{__name__}.{name}"), name.title())
    return kind

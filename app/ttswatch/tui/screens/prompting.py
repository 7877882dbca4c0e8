"""A screen with a filter or a search."""

from typing import ClassVar

from textual.app import ComposeResult
from textual.widgets import Input

from ttswatch.tui.panes.prompt import Prompt
from ttswatch.tui.screens.base import BaseScreen
from ttswatch.tui.workspace import Workspace

_WHILE_TYPING = {"back", "move", "move_page", "focus_chart", "focus_row", "turn_page"}


class Prompting(BaseScreen, inherit_bindings=False):
    PLACEHOLDER: ClassVar[str] = ""
    TYPING_HINTS: ClassVar[tuple[str, ...]] = ("Enter Keep", "Esc Clear")

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.typed = ""
        self._prompt = Prompt(self.PLACEHOLDER)

    @property
    def typing(self) -> bool:
        return self.focused is self._prompt.input

    def compose(self) -> ComposeResult:
        yield from (self.header, self.verdict, *self.body(), self._prompt, self.footer)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return not self.typing or action in _WHILE_TYPING

    def show_footer(self) -> None:
        super().show_footer()
        self._prompt.display = self.typing
        if self.typing:
            self.footer.hints = self.TYPING_HINTS
            self.footer.redraw()

    def action_ask(self) -> None:
        self._prompt.display = True
        self.set_focus(self._prompt.input)

    def action_back(self) -> None:
        if self.typing or self.typed:
            self.set_focus(None)
            self._prompt.input.value = ""
            self.retype("")
        else:
            super().action_back()

    def retype(self, text: str) -> None:
        self.typed = text

    def matches(self, text: str) -> bool:
        """Every word that was typed is in `text`, in either case."""
        return all(word in text.casefold() for word in self.typed.casefold().split())

    def on_input_changed(self, event: Input.Changed) -> None:
        if event.value != self.typed:
            self.retype(event.value)
            self.show_soon()

    def on_input_submitted(self) -> None:
        self.set_focus(None)
        self.show_soon()

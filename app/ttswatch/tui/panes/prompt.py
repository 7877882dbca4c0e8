"""One line to type a filter or a search into."""

from textual.app import ComposeResult
from textual.containers import Horizontal
from textual.widgets import Input, Static


class Prompt(Horizontal):
    def __init__(self, placeholder: str) -> None:
        super().__init__()
        self.input = Input(placeholder=placeholder, compact=True)
        self.input.cursor_blink = False

    def compose(self) -> ComposeResult:
        yield Static(" / ")
        yield self.input

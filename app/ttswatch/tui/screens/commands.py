"""The command palette. Textual's own crashes on a page key that comes before its first layout."""

from collections.abc import Iterable

from textual.widget import Widget

from ttswatch.tui import palette
from ttswatch.tui.keys import Key, Place, bindings, keys_of
from ttswatch.tui.lines import span
from ttswatch.tui.panes.listing import Column
from ttswatch.tui.screens.base import BaseScreen
from ttswatch.tui.screens.prompting import Prompting
from ttswatch.tui.screens.tabled import Tabled


class Commands(Tabled, Prompting, inherit_bindings=False):
    """Those of the screen under it."""

    PLACES = (Place.LISTS,)
    BINDINGS = bindings(PLACES)
    PLACEHOLDER = "words of a command"
    TYPING_HINTS = ("Enter Run", "↑↓ Select", "Esc Back")

    def body(self) -> Iterable[Widget]:
        return (self.listing,)

    def on_mount(self) -> None:
        self._below = next(
            each for each in self.app.screen_stack[::-1] if isinstance(each, BaseScreen) and each != self
        )
        self.action_ask()

    def _matching(self) -> list[Key]:
        keys = [key for key in keys_of(self._below.PLACES) if self.matches(key.help) and "commands" not in key.action]
        return sorted(keys, key=lambda key: not key.help.casefold().startswith(self.typed.casefold()))

    def show_body(self) -> None:
        keys, listing = self._matching(), self.listing
        listing.columns, listing.count = (Column("Command", 2, elastic=True), Column("Key", 1)), len(keys)
        listing.cells = lambda index: ([span(keys[index].help)], [span(keys[index].shown, palette.KEY)])
        listing.titles, listing.empty = [[span("Commands", palette.STRONG)]], f"No command matches {self.typed!r}."
        self.select_row(listing.selected)
        listing.redraw()

    def hints(self) -> list[str]:
        return ["back", "app.help"]

    def retype(self, text: str) -> None:
        super().retype(text)
        self.select_row(0)

    def action_back(self) -> None:
        self.app.pop_screen()

    def on_input_submitted(self) -> None:
        self.open_row()

    def open_row(self) -> None:
        if self.app.screen is self:
            self.app.pop_screen()
            for key in self._matching()[self.listing.selected :][:1]:
                self.app.call_later(self.dashboard.run_command, key.action, self._below)

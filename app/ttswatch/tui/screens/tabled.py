"""A screen that is a table."""

from textual import events

from ttswatch.tui.panes.listing import Listing
from ttswatch.tui.screens.base import BaseScreen
from ttswatch.tui.workspace import Workspace


class Tabled(BaseScreen, inherit_bindings=False):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.listing = Listing(self._clicked)

    def select_row(self, index: int) -> None:
        self.listing.selected = max(0, min(index, self.listing.count - 1))

    def open_row(self) -> None:
        raise NotImplementedError

    def _clicked(self, index: int, twice: bool) -> None:
        self.select_row(index)
        self.show_soon()
        if twice:
            self.open_row()

    def turn_wheel(self, event: events.MouseEvent, by: int) -> None:
        self.action_move(by)

    def action_move(self, by: int) -> None:
        self.select_row(self.listing.selected + by)

    def action_move_page(self, by: int) -> None:
        self.action_move(by * self.listing.page)

    def action_move_to_end(self, end: int) -> None:
        self.action_move(end * self.listing.count)

"""The raw log."""

import threading
from collections.abc import Iterable

from textual import events
from textual.message import Message
from textual.widget import Widget

from ttswatch.sources.rawtext import RawText
from ttswatch.tui.keys import Place, bindings
from ttswatch.tui.log_rows import pattern_for, search
from ttswatch.tui.panes.log_pane import LogPane
from ttswatch.tui.screens.prompting import Prompting
from ttswatch.tui.workspace import Workspace

_ROWS_PER_CLICK = 3
_BLOCKS_PER_REPORT = 32


class LogScreen(Prompting, inherit_bindings=False):
    PLACES = (Place.LISTS, Place.LOG)
    BINDINGS = bindings(PLACES)
    PLACEHOLDER = "text to find"

    class Searched(Message):
        def __init__(self, number: int, outcome: str, found: int | None = None) -> None:
            super().__init__()
            self.number, self.outcome, self.found = number, outcome, found

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.pane = LogPane()
        self._run = workspace.shown
        self._origin = 0, False  # where the search that is being typed starts, and whether it goes up
        self._search_number = 0  # a search ends when this moves on
        self._outcome = ""

    def body(self) -> Iterable[Widget]:
        return (self.pane,)

    def show_body(self) -> None:
        if self._run is not self.workspace.shown:
            self._run = self.workspace.shown
            self.action_follow()
        self.pane.snapshot, self.pane.pattern = self.workspace.snapshot, pattern_for(self.typed) if self.typed else None
        self.pane.redraw()

    def state(self) -> str:
        return " · ".join(filter(None, (f"/{self.typed}" * bool(self.typed and not self.typing), self._outcome)))

    def hints(self) -> list[str]:
        again, follow = ["find_again(1)"] * bool(self.typed), ["follow"] * (not self.pane.following)
        return ["back", "app.help", "ask", *again, *follow, "to_charts", "app.quit"]

    def turn_wheel(self, event: events.MouseEvent, by: int) -> None:
        self.pane.move(by * _ROWS_PER_CLICK)

    def action_move(self, by: int) -> None:
        self.pane.move(by)

    def action_move_page(self, by: int) -> None:
        self.pane.move(by * self.pane.page)

    def action_move_to_end(self, end: int) -> None:
        if end > 0:
            self.action_follow()
        else:
            self.pane.go_to(0, marked=False)

    def action_follow(self) -> None:
        self._stop_search()
        self.pane.follow()

    async def action_log(self) -> None:
        self.app.pop_screen()

    def action_to_charts(self) -> None:
        snapshot = self.workspace.snapshot
        if snapshot and (step := snapshot.state.run.main.step_at(self.pane.position)) is not None:
            self.dashboard.overview.put_cursor_on(step)
        self.dashboard.return_to_overview()

    def action_ask(self) -> None:
        """From the end of the log, a search goes up to the latest match."""
        self._origin = self.pane.position + self.pane.following * self.pane.size.width, self.pane.following
        super().action_ask()

    def retype(self, text: str) -> None:
        super().retype(text)
        self._find(*self._origin)

    def action_find_again(self, by: int) -> None:
        self._find(self.pane.position + (by > 0), by < 0)

    def on_unmount(self) -> None:
        self._stop_search()

    def _stop_search(self) -> None:
        self._search_number += 1
        self._outcome = ""

    def _find(self, start: int, backwards: bool) -> None:
        self._stop_search()
        if self.typed and (snapshot := self.workspace.snapshot) and snapshot.raw:
            self._outcome = "searching"
            arguments = self._search_number, snapshot.raw, self.typed, start, backwards
            threading.Thread(target=self._search, args=arguments, daemon=True).start()

    def _search(self, number: int, raw: RawText, typed: str, start: int, backwards: bool) -> None:
        """In its own thread, since a gigabyte takes seconds. At one end of the log it goes on from the other."""
        extent, blocks, wrapped = raw.extent, 0, False

        def go_on(position: int) -> bool:
            nonlocal blocks
            blocks += 1
            if blocks % _BLOCKS_PER_REPORT == 0:
                share = (start - position if backwards else position - start) / max(1, len(extent)) % 1
                self.post_message(self.Searched(number, f"searching {share:.0%}"))
            return number == self._search_number and not (wrapped and not backwards and position > start)

        found = search(raw, typed, start, backwards, go_on)
        if wrapped := found is None:
            found = search(raw, typed, extent.stop if backwards else extent.start, backwards, go_on)
        went_round = f"went on from the {'end' if backwards else 'start'}" * wrapped
        self.post_message(self.Searched(number, "not found" if found is None else went_round, found))

    def on_log_screen_searched(self, message: Searched) -> None:
        if message.number == self._search_number:
            self._outcome = message.outcome
            if message.found is not None:
                self.pane.go_to(message.found)
            self.show()

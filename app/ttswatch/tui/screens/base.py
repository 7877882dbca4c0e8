"""What every screen has: a header, the banner, a body and the footer."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, ClassVar, cast

from textual import events
from textual.app import ComposeResult
from textual.screen import Screen
from textual.widget import Widget

from ttswatch.tui.keys import Place, keys_of
from ttswatch.tui.panes.footer import Footer
from ttswatch.tui.panes.header import Header
from ttswatch.tui.panes.verdict import Telling, VerdictLine
from ttswatch.tui.workspace import Workspace

if TYPE_CHECKING:
    from ttswatch.tui.app import Dashboard


class BaseScreen(Screen[None], inherit_bindings=False):
    """An action changes what is known, and `show` then makes the panes agree with it."""

    AUTO_FOCUS = ""
    PLACES: ClassVar[tuple[Place, ...]] = ()
    TELLING: ClassVar[Telling] = Telling.BANNER

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.workspace = workspace
        self.header, self.verdict, self.footer = Header(), VerdictLine(), Footer()
        self._stale = False

    @property
    def dashboard(self) -> "Dashboard":
        return cast("Dashboard", self.app)

    def compose(self) -> ComposeResult:
        yield from (self.header, self.verdict, *self.body(), self.footer)

    def body(self) -> Iterable[Widget]:
        raise NotImplementedError

    def show_body(self) -> None:
        raise NotImplementedError

    def telling(self) -> Telling:
        return self.TELLING

    def state(self) -> str:
        """For the footer: how the view differs from the usual."""
        return ""

    def hints(self) -> list[str]:
        """The actions to offer in the footer, the most useful first."""
        raise NotImplementedError

    def show(self) -> None:
        self._stale = False
        workspace = self.workspace
        self.header.display = self.TELLING is not Telling.RUNG
        self.header.snapshot = workspace.snapshot if self.header.display else None
        self.verdict.show(workspace, self.telling(), self.app.size.width)
        self.show_body()
        self.header.redraw()
        self.show_footer()

    def show_footer(self) -> None:
        hints = {key.action: key.hint for key in keys_of(self.PLACES) if key.hint}
        actions = self.hints()
        actions[2:2] = ["acknowledge"] * bool(self.verdict.pending)
        self.footer.hints = [hints[action] for action in actions]
        self.footer.state = self.state()
        self.footer.notice = self.workspace.remark or "  ".join(self.workspace.companions.notices())
        self.footer.redraw()

    def show_soon(self) -> None:
        """Once for a burst of keys or wheel clicks."""
        if not self._stale:
            self._stale = True
            self.call_later(self.show)

    def on_resize(self) -> None:
        self.show()

    def on_screen_resume(self) -> None:
        self.show()

    def on_mouse_scroll_up(self, event: events.MouseScrollUp) -> None:
        self.turn_wheel(event, -1)
        self.show_soon()

    def on_mouse_scroll_down(self, event: events.MouseScrollDown) -> None:
        self.turn_wheel(event, 1)
        self.show_soon()

    def turn_wheel(self, event: events.MouseEvent, by: int) -> None:
        raise NotImplementedError

    def leave(self) -> None:
        """Called before a key acts on the shown run from here."""

    def action_back(self) -> None:
        self.app.pop_screen()

    def action_acknowledge(self) -> None:
        if self.verdict.pending:
            self.workspace.attention.acknowledge(*self.verdict.pending)

    async def action_log(self) -> None:
        await self.dashboard.open_log(self.log_position())

    def log_position(self) -> int | None:
        """Where in the log the user is looking, if anywhere."""
        return None

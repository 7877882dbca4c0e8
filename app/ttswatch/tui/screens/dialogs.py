"""Pages of text over the dashboard: the help, an alert with its evidence, and the question on leaving."""

from collections.abc import Collection
from typing import TYPE_CHECKING, ClassVar, cast

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import VerticalScroll
from textual.screen import ModalScreen
from textual.widgets import Static

from ttswatch.alerts.alert import Alert
from ttswatch.monitor.snapshot import Snapshot
from ttswatch.output.evidence import log_excerpt, values_around
from ttswatch.run.phrases import plain
from ttswatch.tui import palette
from ttswatch.tui.charts.chart import Mark
from ttswatch.tui.keys import KEYS, MOUSE, Place

if TYPE_CHECKING:
    from ttswatch.tui.app import Dashboard

_SYMBOLS = (
    ("⣿", "the lowest to the highest value in each column", palette.BAND),
    ("─", "their mean", palette.LINE),
    ("─•─", "eval, or loader time", palette.SECOND_LINE),
    ("⠂⠂⠂", "the planned learning rate", palette.PLANNED),
    ("▲ ▼", "a value beyond the axis", palette.WARNING),
    ("×", "NaN or infinite", palette.BAD),
    ("~", "the cursor's nearest record, which is of another step", palette.PLAIN),
    *(mark.value for mark in Mark),
)


class Page(ModalScreen[None]):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("escape,q,enter,question_mark", "dismiss", priority=True)]
    HINTS = "↑↓ scroll · Esc close"

    def __init__(self, text: Text) -> None:
        super().__init__()
        self._text = text

    def compose(self) -> ComposeResult:
        with VerticalScroll() as page:
            page.border_subtitle = self.HINTS
            yield Static(self._text)


def help_page(places: Collection[Place]) -> Page:
    """The keys of the screen in view come first."""
    text = Text().append("Keys", palette.STRONG)
    sections = [
        (place.value, [(key.shown, key.help, palette.KEY) for key in KEYS if key.place is place])
        for place in sorted(Place, key=lambda place: place not in places and place is not Place.ANYWHERE)
    ]
    sections.insert(len(places) + 1, ("Symbols", list(_SYMBOLS)))
    sections.append(("Mouse", [(gesture, meaning, palette.KEY) for gesture, meaning in MOUSE]))
    for heading, rows in sections:
        text.append(f"\n\n{heading}", palette.STRONG)
        for symbol, meaning, style in rows:
            text.append(f"\n  {symbol:<13}", style).append(meaning)
    return Page(text)


class AlertPage(Page):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("l", "log", priority=True)]
    HINTS = "↑↓ scroll · l log · Esc close"

    def __init__(self, snapshot: Snapshot, alert: Alert) -> None:
        text = Text().append(f"{alert.heading}\n\n", palette.SEVERITY[alert.severity]).append(plain(alert.message))
        sections = (
            ("What to do", [alert.advice] if alert.advice else []),
            ("Evidence", [*alert.evidence, *values_around(snapshot, alert)]),
            ("The log there", log_excerpt(snapshot, alert)),
        )
        for heading, lines in sections:
            if lines:
                text.append(f"\n\n{heading}\n", palette.STRONG).append("\n".join(map(plain, lines)))
        super().__init__(text)
        self._position = alert.position

    def action_log(self) -> None:
        dashboard = cast("Dashboard", self.app)
        self.dismiss()
        dashboard.call_later(dashboard.open_log, self._position)


class Leaving(Page):
    """Only a deliberate `s` ends the training: every key that one might press twice leaves it running."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter,q,l", "app.leave(False)", priority=True),
        Binding("s", "app.leave(True)", priority=True),
    ]
    HINTS = ""

    def __init__(self) -> None:
        text = Text().append("The trainer is still running.\n", palette.STRONG)
        for keys, meaning in (("Enter", "Quit and leave it running"), ("s", "Stop it and quit"), ("Esc", "Stay")):
            text.append(f"\n  {keys:<7}", palette.KEY).append(meaning)
        super().__init__(text)

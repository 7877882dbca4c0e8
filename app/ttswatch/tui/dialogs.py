"""Pages of text over the dashboard: the help, and an alert with its evidence."""

from typing import ClassVar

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
from ttswatch.tui.keys import KEYS


class Page(ModalScreen[None]):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("escape,q,enter,question_mark", "dismiss")]

    def __init__(self, text: Text) -> None:
        super().__init__()
        self._text = text

    def compose(self) -> ComposeResult:
        with VerticalScroll() as page:
            page.border_subtitle = "↑↓ scroll · Esc close"
            yield Static(self._text)


def help_page() -> Page:
    text = Text().append("Keys\n", palette.STRONG)
    for key in KEYS:
        text.append(f"  {key.shown:<7}", palette.KEY).append(f"{key.help}\n")
    text.append("\nOn the charts\n", palette.STRONG)
    symbols = (
        ("⣿", "the lowest to the highest value in each column", palette.BAND),
        ("─", "their mean", palette.LINE),
        ("─•─", "eval, or loader time", palette.SECOND_LINE),
        ("▲ ▼", "a value beyond the axis", palette.WARNING),
        ("×", "NaN or infinite", palette.BAD),
        *(mark.value for mark in Mark),
    )
    for symbol, meaning, style in symbols:
        text.append(f"  {symbol:<7}", style).append(f"{meaning}\n")
    text.rstrip()
    return Page(text)


def alert_page(snapshot: Snapshot, alert: Alert) -> Page:
    text = Text().append(f"{alert.heading}\n\n", palette.SEVERITY[alert.severity]).append(plain(alert.message))
    sections = (
        ("What to do", [alert.advice] if alert.advice else []),
        ("Evidence", [*alert.evidence, *values_around(snapshot, alert)]),
        ("The log there", log_excerpt(snapshot, alert)),
    )
    for heading, lines in sections:
        if lines:
            text.append(f"\n\n{heading}\n", palette.STRONG).append("\n".join(map(plain, lines)))
    return Page(text)

"""The one table of keys. It drives the bindings, the footer and the help."""

from typing import NamedTuple

from textual.binding import Binding, BindingType

from ttswatch.tui import palette
from ttswatch.tui.lines import Line, fitted, span, width_of
from ttswatch.tui.pane import Pane


class Key(NamedTuple):
    keys: str  # as Textual names them
    shown: str
    action: str
    label: str  # for the footer; empty to leave it out
    help: str


KEYS = (
    Key("q,ctrl+c", "q", "quit", "Quit", "Quit. The training goes on."),
    Key("question_mark", "?", "help", "Help", "Show this help."),
    Key("up", "↑", "choose_alert(-1)", "", "Select the alert above."),
    Key("down", "↓", "choose_alert(1)", "", "Select the alert below."),
    Key("enter", "Enter", "open_alert", "Details", "Open the selected alert, with its evidence."),
    Key("a", "a", "acknowledge", "Acknowledge", "Acknowledge the banner, or else the selected alert."),
    Key("u", "u", "mute", "Mute", "Mute or unmute every alert of the selected one's kind."),
    Key("k", "k", "keep", "Keep checkpoint", "Hold the last healthy checkpoints beside the run, once."),
)
BINDINGS: list[BindingType] = [Binding(key.keys, key.action, key.label) for key in KEYS]


class Footer(Pane):
    notice = ""

    def draw(self, width: int, height: int) -> list[Line]:
        notice = [span(f"  {self.notice}", palette.WARNING)] if self.notice else []
        line: Line = []
        for key in (key for key in KEYS if key.label):
            entry = [span(f" {key.shown}", palette.KEY), span(f" {key.label} ", palette.QUIET)]
            if not line or width_of([*line, *entry, *notice]) <= width:
                line += entry
        return [fitted([*line, *notice], width)]

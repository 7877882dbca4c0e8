"""The one table of keys. It drives the bindings, the footer, the help, the command palette and the docs."""

from collections.abc import Collection
from enum import Enum
from typing import NamedTuple

from textual.binding import Binding, BindingType


class Place(Enum):
    ANYWHERE = "Anywhere"
    CHARTS = "On charts"
    OVERVIEW = "On the first screen"
    GRID = "In the grid of metrics, and in a comparison"
    ONE_RUN = "On the first screen, and in the grid of metrics"
    COMPARISON = "In a comparison"
    LISTS = "In the log and the tables"
    LOG = "In the log"
    CHECKPOINTS = "In the checkpoints"
    RUNS = "In the table of runs"


class Key(NamedTuple):
    place: Place
    keys: str  # as Textual names them
    shown: str
    action: str
    help: str
    hint: str = ""  # for the footer: the keys, a space and a label


_ANY, _CHARTS, _FIRST, _GRID, _ONE, _COMPARISON, _LISTS, _LOG, _SAVED, _RUNS = Place
KEYS = (
    Key(_ANY, "q", "q", "app.quit", "Quit. The training goes on", "q Quit"),
    Key(_ANY, "question_mark", "?", "app.help", "Show the keys and symbols", "? Help"),
    Key(_ANY, "colon,ctrl+p", ": Ctrl-P", "app.open('commands')", "Find a command by name"),
    Key(_ANY, "escape", "Esc", "back", "Go back", "Esc Back"),
    Key(_ANY, "a", "a", "acknowledge", "Acknowledge the banner, or else the selected alert", "a Acknowledge"),
    Key(_ANY, "m", "m", "app.open('metrics')", "Show every metric in a grid", "m Metrics"),
    Key(_ANY, "l", "l", "log", "Show the log: at the cursor, the chosen alert or checkpoint, or its end", "l Log"),
    Key(_ANY, "c", "c", "app.open('checkpoints')", "Show the checkpoints", "c Checkpoints"),
    Key(_ANY, "r", "r", "app.open('runs')", "Show the table of runs", "r Runs"),
    Key(_ANY, "k", "k", "app.keep", "Keep the last healthy checkpoints beside the run, once"),
    Key(_ANY, "t", "t", "app.switch_theme", "Switch between colours for a dark and a light terminal"),
    Key(_CHARTS, "f", "f", "follow", "Follow the whole run again, without zoom or cursor", "f Follow"),
    Key(_CHARTS, "left", "←", "move_cursor(-1)", "Move the cursor left", "←→ Cursor"),
    Key(_CHARTS, "right", "→", "move_cursor(1)", "Move the cursor right"),
    Key(_CHARTS, "shift+left", "Shift-←", "move_cursor(-10)", "Move the cursor ten columns left"),
    Key(_CHARTS, "shift+right", "Shift-→", "move_cursor(10)", "Move the cursor ten columns right"),
    Key(_CHARTS, "home", "Home", "cursor_to_end(-1)", "Put the cursor on the first record"),
    Key(_CHARTS, "end", "End", "cursor_to_end(1)", "Put the cursor on the last record"),
    Key(_CHARTS, "plus,equals_sign", "+", "zoom(2)", "Zoom in on the cursor, or on the newest records", "+- Zoom"),
    Key(_CHARTS, "minus", "-", "zoom(0.5)", "Zoom out"),
    Key(_CHARTS, "comma,less_than_sign", ",", "pan(-0.25)", "Pan left"),
    Key(_CHARTS, "full_stop,greater_than_sign", ".", "pan(0.25)", "Pan right"),
    Key(_CHARTS, "tab", "Tab", "focus_chart(1)", "Focus the next chart", "Tab Focus"),
    Key(_CHARTS, "shift+tab", "Shift-Tab", "focus_chart(-1)", "Focus the previous chart"),
    Key(_CHARTS, "z", "z", "maximise", "Maximise the focused chart, or restore it", "z Maximise"),
    Key(_CHARTS, "y", "y", "logarithmic", "Switch the focused chart to a log axis, or back"),
    Key(_CHARTS, "w", "w", "whole", "Fit the focused chart to its whole range, or to the bulk"),
    Key(_CHARTS, "x", "x", "next_measure", "Measure x in steps, epochs or time"),
    Key(_CHARTS, "right_square_bracket", "]", "smooth(1)", "Smooth more"),
    Key(_CHARTS, "left_square_bracket", "[", "smooth(-1)", "Smooth less"),
    Key(_FIRST, "up", "↑", "choose_alert(-1)", "Select the alert above"),
    Key(_FIRST, "down", "↓", "choose_alert(1)", "Select the alert below"),
    Key(_FIRST, "enter", "Enter", "open_alert", "Open the selected alert, with its evidence", "Enter Details"),
    Key(_FIRST, "o", "o", "go_to_onset", "Put the cursor on the selected alert's onset"),
    Key(_FIRST, "u", "u", "mute", "Mute or unmute every alert of the selected one's kind"),
    Key(_FIRST, "s", "s", "schedule", "Show the learning rate with its whole planned schedule"),
    Key(_FIRST, "g", "g", "gpus", "Show or hide the GPUs"),
    Key(_GRID, "slash", "/", "ask", "Filter the charts by name, as you type", "/ Filter"),
    Key(_GRID, "up", "↑", "focus_row(-1)", "Focus the chart above"),
    Key(_GRID, "down", "↓", "focus_row(1)", "Focus the chart below"),
    Key(_GRID, "pageup", "PgUp", "turn_page(-1)", "Show the previous page of charts"),
    Key(_GRID, "pagedown", "PgDn", "turn_page(1)", "Show the next page of charts", "PgDn More"),
    Key(_GRID, "enter", "Enter", "maximise", "Maximise the focused chart, as z does"),
    Key(_ONE, "p", "p", "pin", "Pin the focused chart to the first screen, or unpin it", "p Pin"),
    Key(_COMPARISON, "o", "o", "align", "Align the runs on their own starts, or on the step", "o Align"),
    Key(_COMPARISON, "d", "d", "differences", "List every difference between the configs", "d Differences"),
    Key(_LISTS, "up", "↑", "move(-1)", "Go up a line"),
    Key(_LISTS, "down", "↓", "move(1)", "Go down a line"),
    Key(_LISTS, "pageup", "PgUp", "move_page(-1)", "Go up a page"),
    Key(_LISTS, "pagedown", "PgDn", "move_page(1)", "Go down a page"),
    Key(_LISTS, "home,g", "Home g", "move_to_end(-1)", "Go to the start"),
    Key(_LISTS, "end,G", "End G", "move_to_end(1)", "Go to the end"),
    Key(_LOG, "slash", "/", "ask", "Search as you type; capitals make it match case", "/ Search"),
    Key(_LOG, "n", "n", "find_again(1)", "Find the next match", "nN Next"),
    Key(_LOG, "N", "N", "find_again(-1)", "Find the previous match"),
    Key(_LOG, "f", "f", "follow", "Follow the end of the log again", "f Follow"),
    Key(_LOG, "enter", "Enter", "to_charts", "Put the charts' cursor on this step", "Enter Charts"),
    Key(_SAVED, "y,enter", "y Enter", "copy_path", "Copy the checkpoint's path", "y Copy path"),
    Key(_SAVED, "Y", "Y", "copy_resume", "Copy the option that resumes from it", "Y Copy resume"),
    Key(_RUNS, "enter", "Enter", "open_run", "Open the run", "Enter Open"),
    Key(_RUNS, "space", "Space", "select", "Select the run for comparison, or deselect it", "Space Select"),
    Key(_RUNS, "v", "v", "compare", "Compare the selected runs", "v Compare"),
    Key(_RUNS, "slash", "/", "ask", "Filter the runs by name, status or model, as you type", "/ Filter"),
    Key(_RUNS, "s", "s", "sort", "Sort by newest, name, health or best eval value", "s Sort"),
    Key(_RUNS, "A", "A", "select_all", "Select every listed run, or none"),
)
MOUSE = (
    ("Wheel", "Zoom at the pointer, or scroll the log or a table"),
    ("Click", "Focus a chart and put the cursor there, or select a row"),
    ("Double click", "Maximise a chart, open a run or copy a checkpoint's path"),
    ("Drag", "Pan when zoomed in, and otherwise move the cursor"),
    ("Shift-drag", "Select text, in most terminals"),
)


def keys_of(places: Collection[Place]) -> list[Key]:
    return [key for key in KEYS if key.place in places or key.place is Place.ANYWHERE]


def bindings(places: Collection[Place]) -> list[BindingType]:
    """With priority a key acts before the next is read, so what is typed fast after `/` goes to the prompt."""
    return [Binding(key.keys, key.action, priority=True) for key in keys_of(places)]

"""Every style, in the terminal's own sixteen colours, so that the user's theme decides how they look."""

from rich.style import Style

from ttswatch.alerts.alert import Severity
from ttswatch.run.state import Status

PLAIN = Style()
STRONG = Style(bold=True)
FAINT = Style(color="bright_black")
QUIET = Style(dim=True)
SELECTED = Style(reverse=True)
GOOD = Style(color="green")
WARNING = Style(color="yellow")
BAD = Style(color="red", bold=True)
BANNER = Style(color="bright_white", bgcolor="red", bold=True)
KEY = Style(color="cyan", bold=True)

LINE = Style(color="bright_cyan")
BAND = Style(color="blue")
SECOND_LINE = Style(color="bright_yellow")
SECOND_BAND = Style(color="yellow", dim=True)
PLANNED = Style(color="magenta")
CURSOR = Style(color="default", bold=True)
FOCUS = Style(color="cyan")
MATCH = Style(color="yellow", reverse=True)
RUNS = tuple(Style(color=f"bright_{name}") for name in ("cyan", "yellow", "magenta", "green", "blue", "red"))

SEVERITY = {Severity.INFO: PLAIN, Severity.WARNING: WARNING, Severity.CRITICAL: BAD}
STATUS = {
    Status.WAITING: WARNING,
    Status.RUNNING: GOOD,
    Status.SILENT: WARNING,
    Status.FINISHED: GOOD,
    Status.STOPPED: WARNING,
    Status.CRASHED: BAD,
}

"""What takes the charts' place while there is nothing to draw."""

from ttswatch.monitor.snapshot import Snapshot
from ttswatch.tui import palette
from ttswatch.tui.lines import Line, bar, boxed, span, wrapped
from ttswatch.tui.panes.pane import Pane

_WIDEST_TEXT = 100
_WIDEST_BAR = 60
_WHAT_IT_TAKES = "It will start by itself. ttswatch takes a run folder, a folder of runs, a log, a notebook or a pipe."


class Explanation(Pane):
    snapshot: Snapshot | None = None

    def draw(self, width: int, height: int) -> list[Line]:
        if self.snapshot is None or self.snapshot.loading is not None:
            share = (self.snapshot and self.snapshot.loading) or 0.0
            progress = [span(" "), *bar(share, min(width - 12, _WIDEST_BAR), palette.LINE), span(f" {share:.0%}")]
            return boxed([[span("Reading the log", palette.STRONG)]], [[], progress], width, height)
        snapshot, alert = self.snapshot, self.snapshot.verdict.alert
        if alert:
            title = span("What happened", palette.SEVERITY[alert.severity])
            paragraphs = [[(alert.message, palette.STRONG)], [(alert.advice, palette.PLAIN)]]
            paragraphs.append([(line, palette.QUIET) for line in alert.evidence])
        else:
            title = span("No curves yet", palette.STRONG)
            last_line = snapshot.state.seen.last_line
            paragraphs = [[(snapshot.verdict.text, palette.STRONG)], [(f"Watching {snapshot.source}", palette.PLAIN)]]
            paragraphs.append([(f"Last line: {last_line}" if last_line else _WHAT_IT_TAKES, palette.QUIET)])
        rows: list[Line] = []
        for paragraph in paragraphs:
            rows.append([])
            for text, style in paragraph:
                rows += [[span(f" {row}", style)] for row in wrapped(text, min(width - 6, _WIDEST_TEXT))]
        return boxed([[title]], rows, width, height)

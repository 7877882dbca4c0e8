"""The first line: which run, and how far."""

from ttswatch.monitor.snapshot import Snapshot
from ttswatch.output.facts import facts
from ttswatch.run.phrases import plain, sentences
from ttswatch.tui import palette
from ttswatch.tui.lines import Line, fitted, shortened, span, width_of
from ttswatch.tui.pane import Pane

_SHORTEST_NAME = 18


class Header(Pane):
    """On one row where all fits, else on two; on a narrow terminal the least useful facts go."""

    snapshot: Snapshot | None = None

    def draw(self, width: int, height: int) -> list[Line]:
        if self.snapshot is None:
            return [[span(" ttswatch", palette.STRONG)]]
        snapshot, known = self.snapshot, facts(self.snapshot.state)
        status = span(snapshot.state.status.value, palette.STATUS[snapshot.state.status] + palette.STRONG)
        if snapshot.loading is not None:
            status = span(f"reading {snapshot.loading:.0%}", palette.WARNING)
        kind, step = span(known.kind, palette.QUIET), span(known.step, palette.STRONG)
        epoch, pace, left = span(known.epoch), span(known.pace), span(known.left)
        left_until = span(sentences(known.left, known.left_until))
        saved, updated = span(known.saved, palette.QUIET), span(known.updated, palette.QUIET)
        progress = [
            [step, epoch, pace, left_until, saved],
            [step, epoch, pace, left, saved],
            [step, epoch, pace, left_until],
            [step, epoch, left],
        ]
        if height > 1:
            return [self._named([[kind, status, updated], [status, updated], [status]], width), _row(progress, width)]
        return [self._named([*([kind, status, *each, updated] for each in progress), [status, step, left]], width)]

    def _named(self, choices: list[Line], width: int) -> Line:
        name = plain(self.snapshot.name if self.snapshot else "")
        rest = _row(choices, width - min(len(name), _SHORTEST_NAME) - 2)
        room = max(1, width - width_of(rest) - 3)
        return fitted([span(f" {shortened(name, room)} ", palette.STRONG), *rest], width)


def _row(choices: list[Line], width: int) -> Line:
    rows = [[span(" "), *_spaced(choice)] for choice in choices]
    return next((row for row in rows if width_of(row) <= width), rows[-1])


def _spaced(parts: Line) -> Line:
    return [each for part in parts if part.text for each in (span("  "), part)][1:]

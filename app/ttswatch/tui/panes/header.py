"""The first line: which run, and how far."""

from rich.segment import Segment

from ttswatch.monitor.snapshot import Snapshot
from ttswatch.output.facts import facts
from ttswatch.run.phrases import plain, sentences
from ttswatch.tui import palette
from ttswatch.tui.lines import Line, fitted, shortened, span, width_of
from ttswatch.tui.panes.pane import Pane

_SHORTEST_NAME = 18
_LONGEST_TITLE_PART = 40


class Header(Pane):
    """On one row where all fits, else on two; on a narrow terminal the least useful facts go."""

    snapshot: Snapshot | None = None

    def draw(self, width: int, height: int) -> list[Line]:
        if self.snapshot is None:
            return [[span(" ttswatch", palette.STRONG)]]
        snapshot, known = self.snapshot, facts(self.snapshot.state)
        status, remark = status_of(snapshot), span(known.remark, palette.WARNING)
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
            first = [[kind, status, remark, updated], [status, remark, updated], [status, remark]]
            return [self._named(first, width), _row(progress, width)]
        choices = [[kind, status, remark, *each, updated] for each in progress]
        return [self._named([*choices, [status, remark, step, left], [status, step, left], [status, step]], width)]

    def _named(self, choices: list[Line], width: int) -> Line:
        name = plain(self.snapshot.name if self.snapshot else "")
        rest = _row(choices, width - min(len(name), _SHORTEST_NAME) - 2)
        room = max(1, width - width_of(rest) - 3)
        return fitted([span(f" {shortened(name, room)} ", palette.STRONG), *rest], width)


def status_of(snapshot: Snapshot) -> Segment:
    if snapshot.loading is not None:
        return span(f"reading {snapshot.loading:.0%}", palette.WARNING)
    word, status = facts(snapshot.state).status, snapshot.state.status
    return span(word, (palette.STATUS[status] if word == status.value else palette.WARNING) + palette.STRONG)


def window_title(snapshot: Snapshot | None, alarmed: bool) -> str:
    """What matters most comes first, since a tab shows little of it."""
    if snapshot is None:
        return "ttswatch"
    health = "critical" if alarmed else snapshot.health
    parts = (health.upper() * (health != "ok"), status_of(snapshot).text, facts(snapshot.state).step, snapshot.name)
    return " · ".join(shortened(plain(part), _LONGEST_TITLE_PART) for part in parts if part)


def _row(choices: list[Line], width: int) -> Line:
    rows = [[span(" "), *_spaced(choice)] for choice in choices]
    return next((row for row in rows if width_of(row) <= width), rows[-1])


def _spaced(parts: Line) -> Line:
    return [each for part in parts if part.text for each in (span("  "), part)][1:]

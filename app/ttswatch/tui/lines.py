"""Rows of styled text. Nothing here reads markup, so log text stays text."""

from collections.abc import Iterable, Sequence

from rich.cells import cell_len, chop_cells, set_cell_size
from rich.segment import Segment
from rich.style import Style

from ttswatch.run.phrases import plain
from ttswatch.tui import palette

Line = list[Segment]


def span(text: str, style: Style = palette.PLAIN) -> Segment:
    return Segment(plain(text), style)


def width_of(line: Iterable[Segment]) -> int:
    return sum(cell_len(segment.text) for segment in line)


def shortened(text: str, width: int) -> str:
    return text if cell_len(text) <= width else set_cell_size(text, max(0, width - 1)) + "…" * (width > 0)


def abridged(text: str, width: int) -> str:
    """Shortened in the middle, since names of runs and files differ at either end."""
    if cell_len(text) <= width:
        return text
    end = set_cell_size(text[::-1], width // 2).rstrip()[::-1]
    return shortened(text, width - cell_len(end)) + end


def bar(share: float, width: int, style: Style) -> Line:
    full = round(max(0.0, min(1.0, share)) * width)
    return [Segment("█" * full, style), Segment("░" * (width - full), palette.FAINT)]


def restyled(line: Line, style: Style) -> Line:
    return list(Segment.apply_style(line, post_style=style))


def fitted(line: Line, width: int, style: Style = palette.PLAIN) -> Line:
    """Exactly `width` cells, padded in `style` or ending in an ellipsis."""
    if width_of(line) > width > 0:
        return [*Segment.adjust_line_length(line, width - 1), Segment("…", line[-1].style)]
    return Segment.adjust_line_length(line, max(0, width), style)


def wrapped(text: str, width: int, most: int | None = None) -> list[str]:
    """With more than `most` rows, the last ends in an ellipsis."""
    width, rows = max(2, width), [""]
    for word in plain(text).split():
        if rows[-1] and cell_len(rows[-1]) + 1 + cell_len(word) <= width:
            rows[-1] += f" {word}"
        else:
            rows[-1:] = [*filter(None, rows[-1:]), *chop_cells(word, width)]
    if most is not None and len(rows) > most:
        return [*rows[: most - 1], shortened(" ".join(rows[most - 1 :]), width)] if most > 0 else []
    return [row for row in rows if row]


def first_that_fits(choices: Sequence[Line], width: int) -> Line:
    return next((line for line in choices if width_of(line) <= width), choices[-1])


def top_border(titles: Sequence[Line], width: int, style: Style = palette.FAINT) -> Line:
    """With the first of `titles` that there is room for."""
    title = first_that_fits(titles, width - 4)
    title = fitted(title, min(width_of(title), width - 4))
    return [Segment("╭ ", style), *title, Segment(f" {'─' * (width - 4 - width_of(title))}╮", style)]


def boxed(
    titles: Sequence[Line],
    rows: Sequence[Line],
    width: int,
    height: int,
    style: Style = palette.FAINT,
    note: str = "",
) -> list[Line]:
    """`note` goes in the bottom border."""
    note = f" {shortened(note, width - 4)} " if note else ""
    body = [*rows, *[[]] * height][: max(0, height - 2)]
    return [
        top_border(titles, width, style),
        *([Segment("│ ", style), *fitted(row, width - 4), Segment(" │", style)] for row in body),
        [Segment("╰", style), span(note, palette.QUIET), Segment(f"{'─' * (width - 2 - cell_len(note))}╯", style)],
    ]

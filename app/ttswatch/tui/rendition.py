"""Every row passes through here on its way to a terminal that is light, has no colours or knows only ASCII."""

import unicodedata
from functools import lru_cache

from rich.cells import cell_len
from rich.segment import Segment
from rich.style import Style
from textual.color import Color
from textual.filter import LineFilter

from ttswatch.tui import palette

_ASCII = {
    **dict.fromkeys("╭╮╰╯┌┐└┘├┤┬┴┼", "+"),
    **dict.fromkeys("─━▔", "-"),
    **dict.fromkeys("│┃┊▏▎▕▊", "|"),
    **dict(zip("▲▼×◆★•▸…·←→↑↓█░°▁▂▃▄▅▆", "^vxo*o>~-<>^v#.'__-=+#", strict=True)),
}
_BRAILLE = range(0x2800, 0x2900)
_DOT_ROWS = (0x09, 0x12, 0x24, 0xC0)
_ON_LIGHT = {
    "bright_cyan": "blue",
    "blue": "cyan",
    "cyan": "blue",
    "bright_yellow": "magenta",
    "yellow": "magenta",
    "magenta": "green",
    "bright_magenta": "green",
    "bright_green": "red",
    "bright_blue": "default",
    "bright_red": "cyan",
}


class Rendition(LineFilter):
    def __init__(self, ascii_only: bool, light: bool, colourless: bool) -> None:
        super().__init__()
        self.ascii_only, self.light, self.colourless = ascii_only, light, colourless

    def apply(self, segments: list[Segment], background: Color) -> list[Segment]:
        if not (self.ascii_only or self.light or self.colourless):
            return segments
        return [Segment(self.text(text, style), self._style(style)) for text, style, _ in segments]

    def text(self, text: str, style: Style | None = None) -> str:
        if not self.ascii_only or text.isascii():
            return text
        band = style is not None and (style.color == palette.BAND.color or bool(style.dim))
        return "".join(_in_ascii(character, band) for character in text)

    def _style(self, style: Style | None) -> Style | None:
        if style is None or style.color is None:
            return style
        return _without_colour(style) if self.colourless else _on_light(style) if self.light else style


@lru_cache(4096)
def _in_ascii(character: str, band: bool) -> str:
    """As many cells wide as the original."""
    if ord(character) in _BRAILLE:
        rows = [row for row, dots in enumerate(_DOT_ROWS) if ord(character) & dots]
        if band or not rows:
            return ":" if len(rows) > 1 else "." if rows else " "
        return "|" if len(rows) == 4 else '"--_'[round(sum(rows) / len(rows))]
    letter = _ASCII.get(character) or unicodedata.normalize("NFD", character)[0]
    return letter if letter.isascii() and cell_len(character) == 1 else "?" * cell_len(character)


@lru_cache(1024)
def _on_light(style: Style) -> Style:
    darker = _ON_LIGHT.get(style.color.name if style.color else "")
    return style + Style(color=darker) if darker else style


@lru_cache(1024)
def _without_colour(style: Style) -> Style:
    """What a colour set apart gets another look."""
    if style.bgcolor and not style.bgcolor.is_default:
        return style.without_color + Style(reverse=True)
    if style.color in (palette.BAND.color, palette.FAINT.color):
        return style.without_color + palette.QUIET
    return style.without_color + palette.STRONG if style.color == palette.LINE.color else style.without_color

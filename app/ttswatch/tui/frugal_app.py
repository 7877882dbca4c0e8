"""The only place that reaches into Textual's insides: for a slow link, the window's title, and a bare SIGCONT."""

import signal
from typing import Any

from rich.console import Console, RenderableType
from textual._compositor import ChopsUpdate
from textual.app import App
from textual.screen import Screen

_SAVE_TITLE, _RESTORE_TITLE = "\x1b[22;2t", "\x1b[23;2t"


class FrugalApp(App[None]):
    _window_title: str | None = None

    async def on_mount(self) -> None:
        """After a SIGSTOP, which it never saw, Textual would start a second reader of the keyboard and hang on exit."""
        driver: Any = self._driver
        if hasattr(driver, "_must_signal_resume"):
            signal.signal(signal.SIGCONT, lambda *_: driver._must_signal_resume and driver.resume_application_mode())

    def name_window(self, title: str | None) -> None:
        """`title` must hold no control character. None gives the window its old title back."""
        if title != self._window_title and self._driver:
            first = _SAVE_TITLE if self._window_title is None else ""
            self._driver.write(_RESTORE_TITLE if title is None else f"{first}\x1b]2;{title}\x1b\\")
            self._window_title = title

    def _display(self, screen: Screen[object], renderable: RenderableType | None) -> None:
        if isinstance(renderable, ChopsUpdate):
            renderable = _ExactUpdate(renderable.chops, renderable.spans, renderable.chop_ends)
        super()._display(screen, renderable)


class _ExactUpdate(ChopsUpdate):
    """Sends the changed cells alone, where Textual would start each row at its widget's left edge."""

    def render_segments(self, console: Console) -> str:
        sequences = []
        for y, start, end in self.spans:
            for right, (left, strip) in zip(self.chop_ends[y], self.chops[y].items(), strict=False):
                if strip is not None and left < end and start < right:
                    part = strip.crop(max(start, left) - left, min(end, right) - left)
                    sequences.append(f"\x1b[{y + 1};{max(start, left) + 1}H{part.render(console)}")
        return "".join(sequences)

"""This machine's GPUs, one to a row."""

from collections.abc import Sequence

from ttswatch.run.gpu import Gpu
from ttswatch.run.phrases import counted
from ttswatch.tui import palette
from ttswatch.tui.lines import Line, bar, boxed, first_that_fits, span
from ttswatch.tui.panes.pane import Pane

_BAR = 10
_HOT = 85  # Celsius; most cards slow down near here


class GpuPane(Pane):
    gpus: Sequence[Gpu] = ()

    def draw(self, width: int, height: int) -> list[Line]:
        name_width = max((len(gpu.name) for gpu in self.gpus), default=0)
        rows = [_row(gpu, name_width, width - 4) for gpu in self.gpus]
        unseen = len(rows) - (height - 2)
        note = f"hidden: {counted(unseen, 'more GPU')}" if unseen > 0 else ""
        return boxed([[span("GPUs of this machine", palette.STRONG)]], rows, width, height, note=note)


def _row(gpu: Gpu, name_width: int, width: int) -> Line:
    number, name = span(f"{gpu.number} ", palette.STRONG), span(f"{gpu.name:<{name_width}}  ")
    use = [span("use ", palette.QUIET), span("   -" if gpu.use is None else f"{gpu.use:>3}%")]
    memory = [span("  memory ", palette.QUIET), span(f"{gpu.memory or '-':>11}")]
    heat = span(
        "     -" if gpu.temperature is None else f"{gpu.temperature:>4}°C",
        palette.WARNING if (gpu.temperature or 0) >= _HOT else palette.PLAIN,
    )
    limit = f"/{gpu.power_limit:.0f}" if gpu.power_limit else ""
    power = span("" if gpu.power is None else f"{gpu.power:>5.0f}{limit} W")
    use_bar = [span(" "), *bar((gpu.use or 0) / 100, _BAR, palette.GOOD)]
    memory_bar = [span(" "), *bar((gpu.memory_used or 0) / (gpu.memory_total or 1), _BAR, palette.LINE)]
    return first_that_fits(
        [
            [number, name, *use, *use_bar, *memory, *memory_bar, heat, power],
            [number, name, *use, *memory, heat, power],
            [number, *use, *memory, heat, power],
        ],
        width,
    )

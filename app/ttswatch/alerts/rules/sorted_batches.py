"""With batches sorted by length, each epoch goes back from the longest to the shortest, and the loss jumps with it."""

from bisect import bisect_right

import bottleneck
import numpy as np

from ttslog.roles import Role
from ttswatch.run.run import Run
from ttswatch.run.series import Series

_OPENING = 35  # records, as far as any test of a rise looks back
_EDGE = 3
_SORTED = 1.5  # between the step times at an epoch's two ends


def opening_level(run: Run, series: Series, row: int) -> float:
    """If `row` is early in such an epoch, the level at which the one before began; otherwise minus infinity."""
    timing, epochs, positions = run.first(Role.STEP_TIME), series.log.epochs, series.table.positions
    current = bisect_right(epochs, positions[row], key=lambda epoch: epoch.position) - 1
    if timing is None or timing.table is not series.table or current < 1:
        return -np.inf
    earlier, start = np.searchsorted(positions, [epochs[current - 1].position, epochs[current].position])
    if row - start > _OPENING or start - earlier < 2 * _EDGE:
        return -np.inf
    early, late = (
        bottleneck.median(timing.values[earlier : earlier + _EDGE]),
        bottleneck.median(timing.values[start - _EDGE : start]),
    )
    is_sorted = late > _SORTED * early or early > _SORTED * late
    return float(bottleneck.median(series.values[earlier : earlier + _EDGE])) if is_sorted else -np.inf

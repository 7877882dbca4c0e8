"""What is normal for a loss just now: its level, and how far it strays by itself."""

import numpy as np

from ttslog.events import Floats
from ttswatch.alerts import rolling

LEVEL_WINDOW = 15
_NOISE_WINDOW = 100
_PEAK_WINDOW = 20
_USUAL_PEAK = 2.5  # deviations; about the highest of 20 values of normal noise, with a margin
_SMALLEST_NOISE = 0.002  # of the level
LOOKBACK = LEVEL_WINDOW + _NOISE_WINDOW


def level_and_noise(values: Floats) -> tuple[Floats, Floats]:
    """Batches grouped by length make a loss hop between levels, which successive differences understate.

    So the noise is never less than the loss's usual peaks imply.
    """
    level = rolling.median(values, LEVEL_WINDOW, 1)
    peaks = rolling.median(rolling.highest(values - level, _PEAK_WINDOW, 1), _NOISE_WINDOW - _PEAK_WINDOW, 1)
    noise = np.fmax(rolling.noise(values, _NOISE_WINDOW, 1), peaks / _USUAL_PEAK)
    return level, np.fmax(noise, _SMALLEST_NOISE * np.abs(level))

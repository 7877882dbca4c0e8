"""A script that copies its input to its output until the input ends. It outlives ttswatch, and never stops reading."""

import contextlib
import os

if __name__ == "__main__":
    while data := os.read(0, 1 << 16):
        # With the disk full, lost output is better than a broken pipe, which would end the training.
        with contextlib.suppress(OSError):
            while data:
                data = data[os.write(1, data) :]

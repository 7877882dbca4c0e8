"""Short Coqui logs with chosen values."""

import random
from pathlib import Path

import coqui_writer as coqui

DEMO_LOGS = Path(coqui.__file__).parent
START = coqui.startup() + coqui.epoch(0, 1000)
KEPT = f" ! Run is kept in {coqui.FOLDER}\n"


def demo(name):
    return (DEMO_LOGS / name).read_text()


def steps(first=0, every=1, **columns):
    """One block per entry of the columns; `loss=[1, 2]` gives steps 0 and 1."""
    rows = (dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True))
    return "".join(
        coqui.step(first + index * every, {name: value for name, value in row.items() if value is not None})
        for index, row in enumerate(rows)
    )


def noisy(count, level=1.0, deviation=0.02, seed=0):
    chance = random.Random(seed)
    return [chance.gauss(level, deviation) for _ in range(count)]


def traceback(error, *frames):
    """Frames are (file, line, function); the script's top level comes first."""
    lines = [f'  File "{file}", line {line}, in {function}\n    work()\n' for file, line, function in frames]
    return f'Traceback (most recent call last):\n  File "train.py", line 9, in <module>\n{"".join(lines)}{error}\n'

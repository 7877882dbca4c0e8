"""Stands in for a trainer: python scripted_trainer.py. It prints each file named say-N that appears in its folder.

A file named `exit` ends it, with its content as the status. It notes signals in `signals`, and dies of TERM and INT.
"""

import os
import signal
import sys
import time
from pathlib import Path


def note(number, _):
    with Path("signals").open("a") as file:
        print(signal.Signals(number).name, file=file)
    if number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, signal.SIG_DFL)
        os.kill(os.getpid(), number)


for each in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP, signal.SIGUSR1, signal.SIGUSR2):
    signal.signal(each, note)
with Path("pids").open("a") as pids:
    print(os.getpid(), file=pids)
said, deadline = 0, time.monotonic() + 120
while time.monotonic() < deadline:
    if Path(f"say-{said}").exists():
        print(Path(f"say-{said}").read_text(), end="")
        Path(f"said-{said}").touch()
        said += 1
    elif Path("exit").exists():
        sys.exit(int(Path("exit").read_text()))
    time.sleep(0.02)

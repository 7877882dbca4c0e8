"""Makes the README's picture from the real program in tmux: python docs/screenshot.py"""

import os
import re
import shlex
import subprocess
import sys
import time
from pathlib import Path

from rich.console import Console
from rich.terminal_theme import TerminalTheme
from rich.text import Text

NORMAL = ["1c1f26", "e5484d", "5fbf77", "d9a441", "3d6fb8", "b57edc", "4cb8c4", "c8ccd4"]
BRIGHT = ["5c6370", "ff6b6b", "8be09c", "ffd479", "6ea8fe", "e0a3ff", "7fe7f2", "ffffff"]


def capture(arguments: list[str], size: tuple[int, int], seconds: float) -> str:
    tmux = ["tmux", "-u", "-L", f"screenshot-{os.getpid()}", "-f", os.devnull]
    command = shlex.join(["env", "LC_ALL=C.UTF-8", sys.executable, "-m", "ttswatch", *arguments])
    subprocess.run([*tmux, "new-session", "-d", "-x", str(size[0]), "-y", str(size[1]), command], check=True)
    try:
        time.sleep(seconds)
        return subprocess.run([*tmux, "capture-pane", "-peN"], capture_output=True, text=True, check=True).stdout
    finally:
        subprocess.run([*tmux, "kill-server"], check=False)
        time.sleep(0.3)


def as_svg(screen: str, columns: int) -> str:
    normal, bright = ([tuple(bytes.fromhex(colour)) for colour in colours] for colours in (NORMAL, BRIGHT))
    with Path(os.devnull).open("w") as nowhere:
        console = Console(file=nowhere, record=True, width=columns)
        console.print(Text.from_ansi(screen.removesuffix("\n")), no_wrap=True)
    svg = console.export_svg(title="ttswatch", theme=TerminalTheme(normal[0], normal[7], normal, bright), unique_id="t")
    return re.sub(r"(?s)@font-face \{.*?\}", "", svg).replace("Fira Code", "DejaVu Sans Mono")


if __name__ == "__main__":
    picture = as_svg(capture(["--demo"], (120, 35), 22), 120)
    Path(__file__).with_name("screenshot.svg").write_text(picture, "utf-8")

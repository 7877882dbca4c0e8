import base64
import math
import os
import re
import shutil
import signal
import subprocess
import sys
import uuid

import pytest

from support.logs import START, noisy, steps
from support.terminal import TTSWATCH, Terminal, eventually

HEALTHY = START + steps(loss=noisy(40))
BRAILLE = "[\u2801-\u28ff]"
WRITER = """
import os, sys, time
print(open("start.txt").read(), flush=True)
while not os.path.exists("go on"):
    time.sleep(0.02)
sys.stdout.write("more\\n" * 100_000)
sys.stdout.flush()
open("survived", "w").close()
"""


def append(path, text):
    with path.open("a") as file:
        file.write(text)


@pytest.fixture
def log(tmp_path):
    path = tmp_path / "trainer_0_log.txt"
    path.write_text(HEALTHY)
    return path


def test_it_follows_rings_once_and_restores_the_terminal(log):
    with Terminal(TTSWATCH, log.parent) as terminal:
        terminal.see(f"(?s)step 39.*{BRAILLE}")
        assert terminal.bells == 0
        append(log, steps(40, loss=[math.nan]))
        terminal.hear(1)
        append(log, steps(41, loss=[math.nan] * 30))
        terminal.see("step 70")
        terminal.type("q")
        assert terminal.exit_status() == 0
        assert terminal.bells == 1
        assert terminal.output.rindex(b"\x1b[?1049l") > terminal.output.rindex(b"\x1b[?1049h")


def test_no_bell_is_silent(log):
    with Terminal(TTSWATCH, log, "--no-bell") as terminal:
        terminal.see("step 39")
        append(log, steps(40, loss=[math.nan] * 3))
        terminal.see("CRITICAL")
        terminal.type("q")
        assert (terminal.exit_status(), terminal.bells) == (0, 0)


def test_it_follows_a_resize(log):
    with Terminal(TTSWATCH, log, size=(80, 24)) as terminal:
        terminal.see(r"(?m)^╭ Alerts ─{70}╮")
        terminal.resize(140, 40)
        terminal.see(r"(?m)^╭ Alerts ─{130}╮")


def test_it_waits_for_a_folder_that_is_not_there_yet(tmp_path):
    with Terminal(TTSWATCH, tmp_path / "out") as terminal:
        terminal.see("Waiting: no such file or folder")
        (tmp_path / "out/first-run").mkdir(parents=True)
        (tmp_path / "out/first-run/trainer_0_log.txt").write_text(HEALTHY)
        terminal.see("(?s)first-run.*step 39")


def test_the_dashboard_refuses_a_binary_file(tmp_path):
    (tmp_path / "model.pth").write_bytes(bytes(range(256)) * 20)
    with Terminal(TTSWATCH, "model.pth", cwd=tmp_path) as terminal:
        assert terminal.exit_status() == 2
        assert terminal.text.strip() == "ttswatch: model.pth: a binary file, not a training log"


def test_the_bell_gets_through_tmux(log):
    if not shutil.which("tmux"):
        pytest.skip("tmux is not installed")
    tmux = ["tmux", "-u", "-L", f"ttswatch-{uuid.uuid4().hex[:8]}", "-f", "/dev/null"]
    try:
        with Terminal(*tmux, "new-session", TTSWATCH, log) as terminal:
            terminal.see("step 39")
            append(log, steps(40, loss=[math.nan] * 2))
            terminal.hear(1)
    finally:
        subprocess.run([*tmux, "kill-server"], check=False)


@pytest.mark.parametrize("ending", ["quit", "kill"])
def test_a_pipe_leaves_the_keyboard_working_and_outlives_ttswatch(tmp_path, ending):
    (tmp_path / "start.txt").write_text(HEALTHY)
    (tmp_path / "writer.py").write_text(WRITER)
    pipeline = f"{sys.executable} writer.py 2>&1 | sh -c 'echo $$ > pid; exec {TTSWATCH} -'"
    with Terminal("sh", "-c", pipeline, cwd=tmp_path) as terminal:
        terminal.see("step 39")
        terminal.type("?")
        terminal.see("Keys")
        if ending == "quit":
            terminal.type("qq")
            terminal.see("The training goes on")
        else:
            os.kill(int((tmp_path / "pid").read_text()), signal.SIGKILL)
        (tmp_path / "go on").touch()
        assert eventually((tmp_path / "survived").exists)


def test_the_windows_title_has_the_status_and_the_step(log):
    with Terminal(TTSWATCH, log) as terminal:
        assert eventually(lambda: terminal.text and "\x1b]2;running · step 39 · ".encode() in terminal.output)


@pytest.mark.parametrize(
    ("setting", "never"),
    [
        ("LC_ALL=C", rb"[\x80-\xff]"),
        ("NO_COLOR=1", rb"\x1b\[(?:\d+;)*(?:3[0-8]|9[0-7])(?:;\d+)*m"),
        ("TERM=xterm", rb"\x1b\[(?:\d+;)*[34]8;"),
    ],
)
def test_a_plain_terminal_is_sent_nothing_that_it_lacks(log, setting, never):
    with Terminal("env", setting, TTSWATCH, log) as terminal:
        terminal.see("(?s)step 39.*grad norm")
        assert not re.search(never, terminal.output)


def test_a_checkpoints_path_is_copied_through_the_terminal(log):
    (saved := log.with_name("checkpoint_20.pth")).touch()
    with Terminal(TTSWATCH, log) as terminal:
        terminal.see("step 39")
        terminal.type("c")
        terminal.see("checkpoint_20.pth")
        terminal.type("y")
        terminal.see("Sent the path")
        assert b"\x1b]52;c;" + base64.b64encode(bytes(saved)) in terminal.output

"""What can befall the process while it follows. What can befall its file is in tests/app/sources/test_tail.py."""

import math
import signal
import sys
import termios

import psutil
import pytest

from support.logs import START, noisy, steps
from support.program import append
from support.terminal import TTSWATCH, Terminal, eventually

NANS = steps(40, loss=[math.nan] * 2)
RESTORED = b"\x1b[?1049l"
NO_WATCHES_LEFT = """
import errno, sys, watchfiles.main
def refuse(*_): raise OSError(errno.ENOSPC, "OS file watch limit reached")
watchfiles.main.RustNotify = refuse
from ttswatch.cli import main
sys.exit(main())
"""


@pytest.fixture
def log(tmp_path):
    (tmp_path / "trainer_0_log.txt").write_text(START + steps(loss=noisy(40)))
    return tmp_path / "trainer_0_log.txt"


def test_with_no_inotify_watches_left_it_still_follows(log):
    with Terminal(sys.executable, "-c", NO_WATCHES_LEFT, log) as terminal:
        terminal.see("step 39")
        append(log, NANS)
        terminal.hear(1)
        assert b"Traceback" not in terminal.output


@pytest.mark.parametrize("number", [signal.SIGSTOP, signal.SIGTSTP])
def test_after_a_suspend_it_catches_up_and_rings(log, number):
    with Terminal(TTSWATCH, log) as terminal:
        terminal.see("step 39")
        terminal.process.send_signal(number)
        eventually(lambda: terminal.text and psutil.Process(terminal.process.pid).status() == psutil.STATUS_STOPPED)
        append(log, NANS)
        terminal.process.send_signal(signal.SIGCONT)
        terminal.see("(?s)step 41.*CRITICAL")
        terminal.hear(1)
        terminal.type("q")
        assert (terminal.exit_status(), RESTORED in terminal.output) == (0, True)


@pytest.mark.parametrize("ignoring", ["", "trap '' HUP;"])
def test_it_exits_when_its_terminal_closes(log, ignoring):
    with Terminal("sh", "-c", f"{ignoring} exec {TTSWATCH} {log}") as terminal:
        terminal.see("step 39")
        terminal.hang_up()
        assert eventually(terminal.process.poll) in (-signal.SIGHUP, 128 + signal.SIGHUP)


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT, signal.SIGHUP, signal.SIGQUIT])
def test_a_signal_leaves_the_terminal_as_it_was(log, number):
    with Terminal("sh", "-c", f"{TTSWATCH} {log}; echo status $?; read _") as terminal:
        terminal.see("step 39")
        psutil.Process(terminal.process.pid).children()[0].send_signal(number)
        terminal.see(f"status {128 + number}")
        assert RESTORED in terminal.output
        assert terminal.local_modes() & termios.ECHO


def test_notifications_go_out_while_the_terminal_reads_nothing(log):
    with Terminal(TTSWATCH, log, "--on-alert", "cat > sent", cwd=log.parent) as terminal:
        terminal.see("step 39")
        terminal.stop_reading()
        for _ in range(60):
            terminal.type("m")
        append(log, NANS)
        assert eventually(lambda: (log.parent / "sent").exists() and '"nan"' in (log.parent / "sent").read_text())
        assert terminal.bells == 0

"""`--plain`, and the notifications that a program with no terminal sends."""

import json
import math
import os

from support.logs import KEPT, START, noisy, steps, traceback
from support.pages import HOSTILE_LOG
from support.program import Background, append, ttswatch
from support.receiver import SECRET, Receiver
from support.terminal import eventually

HEALTHY = START + steps(loss=noisy(40))


def test_it_tells_progress_and_each_alert_once_and_ends_with_the_log(tmp_path):
    (log := tmp_path / "log.txt").write_text(HEALTHY)
    with Receiver() as receiver, Background(tmp_path, log, "--notify", receiver.url, "--on-alert", "cat >> sent") as it:
        it.see("running  step 39")
        append(log, steps(40, loss=[math.nan] * 3))
        it.see("CRITICAL nan at step 40")
        append(log, steps(43, loss=[math.nan] * 3) + " > Keyboard interrupt detected.\n")
        assert it.exit_status() == 1
    assert (it.text.count("CRITICAL nan"), "stopped  step 45" in it.text, SECRET in it.text) == (1, True, False)
    assert [message["title"] for message in receiver.accepted] == ["log.txt: CRITICAL nan at step 40"]
    assert json.loads((tmp_path / "sent").read_text())["step"] == 40


def test_on_mere_silence_it_says_so_and_waits(tmp_path):
    (log := tmp_path / "log.txt").write_text(HEALTHY)
    os.utime(log, (1e9, 1e9))
    with Background(tmp_path, log) as program:
        program.see("Still waiting: the log shows no ending.")
        append(log, steps(40, loss=[1]))
        program.see("running  step 40")


def test_history_is_told_but_not_sent(tmp_path):
    (tmp_path / "log.txt").write_text(HEALTHY + KEPT + traceback("RuntimeError: CUDA out of memory."))
    done = ttswatch("log.txt", "--on-alert", "touch sent", cwd=tmp_path)
    assert (done.returncode, "CUDA out of memory" in done.stdout, (tmp_path / "sent").exists()) == (1, True, False)


def test_log_text_stays_text(tmp_path):
    (log := tmp_path / "log.txt").write_text(HEALTHY)
    with Background(tmp_path, log, "--on-alert", "cat > sent") as program:
        program.see("step 39")
        append(log, HOSTILE_LOG)
        assert program.exit_status() == 1
    assert not {"\x1b", "\x07", "\x9b"} & set(program.text)
    assert "$(" in eventually((tmp_path / "sent").read_text)
    assert {path.name for path in tmp_path.iterdir()} == {"log.txt", "output", "sent"}


def test_a_test_alert_tries_every_channel_and_quotes_no_secret(private_home):
    with Receiver() as good, Receiver(500) as bad:
        done = ttswatch(
            "--test-alert", "--on-alert", "true", env=os.environ | {"TTSWATCH_NOTIFY": f"{good.url} {bad.url}"}
        )
        assert (done.returncode, len(good.accepted), SECRET in done.stdout + done.stderr) == (1, 1, False)
        assert done.stdout.splitlines() == [
            "json:// (number 1): sent",
            "json:// (number 2): failed: the server answered 500",
            "the --on-alert command: sent",
        ]
        (private_home / "config/ttswatch").mkdir(parents=True)
        (private_home / "config/ttswatch/config.toml").write_text(f'notify = ["{good.url}"]')
        assert (ttswatch("--test-alert").returncode, len(good.accepted)) == (0, 2)


def test_a_url_in_the_wrong_place_is_not_printed():
    for arguments in ([f"slack://{SECRET}"], ["--notfy", f"--x=slack://{SECRET}"], ["--notify", f"nosuch://{SECRET}"]):
        done = ttswatch(*arguments)
        assert (done.returncode, SECRET in done.stdout + done.stderr) == (2, False)

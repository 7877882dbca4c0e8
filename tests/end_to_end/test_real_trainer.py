import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

import support
from support.program import Background, reports
from support.terminal import TTSWATCH, Terminal, eventually

TOY = Path(support.__file__).with_name("toy_coqui.py")


@pytest.mark.trainer
def test_the_real_trainer_is_watched_until_it_diverges(tmp_path):
    with Terminal(TTSWATCH, tmp_path, "--keep-good") as terminal:
        terminal.see("Waiting")
        trainer = subprocess.Popen([sys.executable, TOY, tmp_path], cwd=tmp_path)
        try:
            terminal.see("(?s)running.*step 148.*Healthy.*[\u2801-\u28ff]")
            assert terminal.bells == 0
            eventually(lambda: terminal.text and list(tmp_path.glob("*.good/step_120/checkpoint_120.pth")))
            (tmp_path / "go wrong").touch()
            terminal.see("(?s)step 288.*CRITICAL")
            terminal.hear(1)
            assert terminal.bells == 1
            (tmp_path / "finish").touch()
            assert trainer.wait(60) == 0
            terminal.see("finished")
        finally:
            trainer.kill()
    done = subprocess.run([TTSWATCH, tmp_path, "--json"], capture_output=True, check=False)
    report = json.loads(done.stdout)
    [nan] = [alert for alert in report["alerts"] if alert["kind"] == "nan"]
    way_back = nan["advice"].split("--restore_path ")[1].split()[0]
    assert (done.returncode, report["records"]) == (1, {"train": 150, "eval": 6})
    assert not list(tmp_path.glob("*/checkpoint_120.pth")), "the trainer should have rotated it out"
    assert_weights_are_finite(way_back)


def assert_weights_are_finite(path):
    check = f"import torch; assert all(w.isfinite().all() for w in torch.load({str(path)!r})['model'].values())"
    subprocess.run([sys.executable, "-c", check], check=True)


@pytest.mark.trainer
def test_the_real_trainer_outlives_a_kill_of_ttswatch(tmp_path):
    with Terminal(TTSWATCH, "--", sys.executable, TOY, tmp_path, cwd=tmp_path) as terminal:
        try:
            terminal.see("step 148")
            os.killpg(terminal.process.pid, signal.SIGKILL)
            terminal.process.wait()
        finally:
            (tmp_path / "go wrong").touch()
            (tmp_path / "finish").touch()
    assert eventually(lambda: reports(tmp_path)[0]["status"] == "finished")
    assert reports(tmp_path)[0]["records"] == {"train": 150, "eval": 6}


@pytest.mark.trainer
def test_the_real_trainer_is_stopped_on_divergence_with_its_good_checkpoint_intact(tmp_path):
    with Background(tmp_path, "--stop-on-divergence", "--grace", 2, "--", sys.executable, TOY, tmp_path) as program:
        try:
            program.see("Holding step")
            program.see("GLOBAL_STEP: 148")
            eventually(lambda: list(tmp_path.glob("*.good/step_120/checkpoint_120.pth")))
            (tmp_path / "go wrong").touch()
            assert program.exit_status() == 128 + signal.SIGTERM
        finally:
            (tmp_path / "go wrong").touch()
            (tmp_path / "finish").touch()
    assert "The trainer was stopped at step" in program.text
    assert "Keyboard interrupt" not in program.text
    kept = list(tmp_path.glob("*.good/step_*/*.pth"))
    assert kept
    for path in kept:
        assert_weights_are_finite(path)

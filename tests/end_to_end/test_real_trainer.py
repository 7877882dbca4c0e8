import json
import subprocess
import sys
from pathlib import Path

import pytest

import support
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
    check = f"import torch; assert all(w.isfinite().all() for w in torch.load({way_back!r})['model'].values())"
    subprocess.run([sys.executable, "-c", check], check=True)

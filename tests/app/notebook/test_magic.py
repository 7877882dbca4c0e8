import math
import sys
from pathlib import Path

import psutil
import pytest

import ttswatch
from support import logs
from support.kernel import BUSY
from support.pages import HOSTILE, HOSTILE_LOG
from support.receiver import SECRET, Receiver
from ttswatch.notebook.capture import Capture

TACOTRON = logs.demo("colab-crash.txt").partition("-----")[0]
HEALTHY = logs.START + logs.steps(loss=logs.noisy(30))
ENDED = "The cell has ended"


def test_a_cells_own_crash_is_explained_notified_and_still_raised(kernel, tmp_path):
    with Receiver() as receiver:
        kernel.run(f"%load_ext ttswatch\nurl = {receiver.url!r}\nlog = {TACOTRON!r}")
        cell = kernel.run("%%ttswatch --notify $url\nprint(log, end='')\nraise RuntimeError('CUDA out of memory.')")
        kernel.see(cell, ENDED)
        kernel.until(lambda: receiver.accepted)
    assert (cell.printed(), cell.errors) == (TACOTRON, ["RuntimeError"])
    assert "crashed, step 192, CRITICAL crash" in cell.text
    assert "batch" in cell.page.text
    assert len(cell.of_type("display_data")) == 1
    assert [message["title"] for message in receiver.accepted] == ["notebook cell: CRITICAL crash at step 192"]
    cell.save(tmp_path / "saved.ipynb")
    saved = ttswatch.load(tmp_path / "saved.ipynb").to_dict()
    assert (saved["status"], saved["records"], saved["launches"]) == ("crashed", {"train": 0, "eval": 8}, 1)


def test_a_shell_line_is_watched_as_it_runs_and_can_be_interrupted(kernel, tmp_path):
    (tmp_path / "train.py").write_text(f"import time\nprint({HEALTHY!r}, flush=True)\n{BUSY}")
    kernel.run(f"import ttswatch\npython = {sys.executable!r}")
    cell = kernel.start("%%ttswatch\n!{python} train.py")
    kernel.see(cell, "running, step 29")
    kernel.manager.interrupt_kernel()
    kernel.until(lambda: cell.done)
    kernel.see(cell, ENDED)
    assert "stopped, step 29, no trouble" in cell.text
    assert "GLOBAL_STEP: 29" in cell.printed()


def test_a_logger_from_an_earlier_cell_is_heard_and_an_interrupt_passes_through(kernel):
    kernel.run(
        "%load_ext ttswatch\nimport logging, sys, time\n"
        "log = logging.getLogger('trainer')\nlog.addHandler(logging.StreamHandler())\nlog.propagate = False"
    )
    cell = kernel.start(f"%%ttswatch\nlog.warning({HEALTHY!r})\n{BUSY}")
    kernel.see(cell, "running, step 29")
    kernel.manager.interrupt_kernel()
    kernel.until(lambda: cell.done)
    kernel.see(cell, "Stopped after step 29: it was interrupted")
    assert (cell.printed("stderr"), cell.errors) == (f"{HEALTHY}\n", ["KeyboardInterrupt"])
    spool = Path(cell.page.text.partition(", from ")[2].partition(f". {ENDED}")[0])
    kernel.run("log.warning('a later cell'); print('a later cell')")
    assert "GLOBAL_STEP: 29" in spool.read_text()
    assert "a later cell" not in spool.read_text()


def test_the_cell_runs_as_usual_even_when_it_cannot_be_watched(kernel, private_home):
    kernel.run("%load_ext ttswatch")
    code = "answer = 6\ndef times(n): return answer * n\ntimes(7)"
    mistyped = kernel.run(f"%%ttswatch --notfiy json://{SECRET}\n{code}")
    assert "the first line should be" in mistyped.text
    assert SECRET not in str(mistyped.outputs)
    (private_home / "state").write_text("not a folder")
    no_room = kernel.run(f"%%ttswatch\n{code}")
    assert "ttswatch is not watching" in no_room.text
    for cell in (mistyped, no_room, kernel.run("times(7)")):
        assert [each["data"] for each in cell.of_type("execute_result")] == [{"text/plain": "42"}]


@pytest.mark.parametrize(
    ("training", "told"),
    [
        ("print(log); time.sleep(3)", "Training finished after step 29"),
        ("!cat log.txt; sleep 3; exit 137", "Crashed after step 29: it was ended by SIGKILL"),
    ],
)
def test_the_training_and_not_the_lines_around_it_decides_how_it_ended(kernel, tmp_path, training, told):
    (tmp_path / "log.txt").write_text(HEALTHY)
    other = "!true" if "exit" in training else "!false"
    with Receiver() as receiver:
        setup = f"import os, time, ttswatch\nos.environ['TTSWATCH_NOTIFY'] = {receiver.url!r}"
        kernel.run(f"{setup}\nlog = {HEALTHY!r}")
        cell = kernel.run(f"%%ttswatch --notify-on endings\n{other}\n{training}\n{other}")
        kernel.see(cell, told)
        kernel.until(lambda: receiver.accepted)
        assert told in receiver.accepted[0]["message"]


def test_hostile_output_stays_text(kernel):
    kernel.run("%load_ext ttswatch")
    cell = kernel.run(f"%%ttswatch\nprint({HOSTILE_LOG!r})")
    kernel.see(cell, ENDED)
    cell.page.assert_inert()
    assert f"ValueError: {HOSTILE}" in cell.page.text


def test_a_displayed_progress_bar_gives_the_number_of_epochs(kernel):
    before, bar, after = TACOTRON.partition("  0%|          | 0/200 [00:00<?, ?it/s]\n")
    kernel.run("%load_ext ttswatch")
    shown = f"display({{'text/plain': {bar.rstrip()!r}}}, raw=True)"
    cell = kernel.run(f"%%ttswatch\nprint({before!r})\n{shown}\nprint({after!r})")
    kernel.see(cell, "epoch 8/200")
    assert len(cell.of_type("display_data")) == 2


def test_a_killed_kernel_is_notified_and_leaves_no_process(kernel):
    with Receiver() as receiver:
        kernel.run("%load_ext ttswatch\nimport time")
        cell = kernel.start(f"%%ttswatch --notify {receiver.url}\nprint({HEALTHY!r})\n{BUSY}")
        kernel.see(cell, "running, step 29")
        process = psutil.Process(kernel.manager.provisioner.pid)
        [watcher] = process.children()
        process.kill()
        kernel.until(lambda: receiver.accepted)
        assert "Crashed after step 29: its kernel was killed" in receiver.accepted[0]["message"]
        kernel.until(lambda: has_ended(watcher))


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


class Stream:
    text = ""

    def write(self, text):
        self.text += text
        return len(text)


def test_two_streams_never_share_a_line_and_a_late_write_is_harmless():
    capture, out, err = Capture(), Stream(), Stream()
    spool = capture.open()
    capture.attach([out, err, out], None)
    kept = out.write
    for stream, text in ((out, "loss "), (out, "0.5"), (err, "7%|"), (out, f"{math.nan}\udc80\n"), (err, "end\n")):
        assert stream.write(text) == len(text)
    capture.close()
    kept("late")
    assert spool.read_text() == "loss 0.5\n7%|\nnan?\nend\n"
    assert (out.text, vars(out).keys()) == ("loss 0.5nan\udc80\nlate", {"text"})

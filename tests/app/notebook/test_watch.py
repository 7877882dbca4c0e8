import math
import os
import subprocess
import sys

import psutil
import pytest

from support import logs
from support.kernel import BUSY
from support.receiver import SECRET, Receiver
from support.watching import Watched
from ttswatch.notebook.painter import Painter
from ttswatch.notebook.worker import keeps_vigil

HEALTHY = logs.START + logs.steps(loss=logs.noisy(30))
RUINED = logs.steps(30, loss=[math.nan] * 4)


def write(folder, content):
    folder.mkdir(parents=True, exist_ok=True)
    with (folder / "trainer_0_log.txt").open("a") as log:
        log.write(content)


def watchers(kernel):
    children = psutil.Process(kernel.manager.provisioner.pid).children()
    return [child for child in children if child.status() != psutil.STATUS_ZOMBIE]


def test_one_output_follows_each_new_run_while_the_kernel_is_busy(kernel, tmp_path):
    with Receiver() as receiver:
        cell = kernel.run(f"import ttswatch\nttswatch.watch('out', notify={receiver.url!r})")
        training = kernel.start(f"import os, time\nos.chdir('/')\nprint('busy', flush=True)\n{BUSY}")
        kernel.see(cell, "Waiting")
        write(tmp_path / "out/first", HEALTHY)
        kernel.see(cell, "first: running, step 29")
        assert cell.page.embedded("img")[0].startswith(b"\x89PNG")
        kernel.until(training.printed)
        kernel.manager.interrupt_kernel()
        kernel.until(lambda: training.done)
        write(tmp_path / "out/second", HEALTHY + RUINED)
        kernel.see(cell, "second: running, step 33, CRITICAL nan at step 30")
        kernel.until(lambda: receiver.accepted)
        assert [message["title"] for message in receiver.accepted] == ["second: CRITICAL nan at step 30"]
        assert len(cell.outputs) == 1
        assert not training.shown
        assert SECRET not in str([cell.outputs, [each.cmdline() for each in watchers(kernel)]])


def test_a_second_call_replaces_the_first_watcher(kernel, tmp_path):
    write(tmp_path / "out/run", HEALTHY)
    first = kernel.run("import ttswatch\nttswatch.watch('out')")
    kernel.see(first, "step 29")
    second = kernel.run("watcher = ttswatch.watch('out')")
    kernel.see(first, "No longer watching")
    kernel.until(lambda: len(watchers(kernel)) == 1)
    write(tmp_path / "out/run", RUINED)
    kernel.see(second, "CRITICAL")
    assert "CRITICAL" not in first.text
    kernel.run("watcher.stop()")
    kernel.until(lambda: not watchers(kernel))


def test_whatever_goes_wrong_is_shown_and_never_raised(kernel):
    cells = [kernel.run("import ttswatch\nttswatch.watch(None)")]
    kernel.see(cells[-1], "ttswatch is not watching")
    cells.append(kernel.run("ttswatch.watch('out', format='cocky')"))
    kernel.see(cells[-1], "unknown format")
    kernel.until(lambda: not watchers(kernel))
    cells.append(kernel.run(f"ttswatch.watch('out', notify='nonsense://{SECRET}')"))
    kernel.see(cells[-1], "cannot notify nonsense://")
    assert SECRET not in str(cells[-1].outputs)
    watchers(kernel)[0].kill()
    kernel.see(cells[-1], "no longer watching")
    assert [len(cell.outputs) for cell in cells] == [1, 1, 1]
    assert kernel.run("ttswatch.watch('out'); print('on')").printed() == "on\n"


def test_a_script_that_crashes_at_once_is_still_reported_and_history_is_not(tmp_path):
    write(tmp_path / "out/old", HEALTHY + RUINED)
    os.utime(tmp_path / "out/old/trainer_0_log.txt", (0, 0))
    (tmp_path / "failed.txt").write_text(logs.START + logs.KEPT)
    with Receiver() as receiver:
        watching = f"import os, ttswatch\nttswatch.watch('out', notify=[{receiver.url!r}])\n"
        crashing = (
            "os.mkdir('out/new')\nopen('out/new/trainer_0_log.txt', 'w').write(open('failed.txt').read())\nexit(3)"
        )
        done = [
            subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True, text=True, check=False)
            for script in (watching, watching + crashing)
        ]
        assert [(each.returncode, each.stdout) for each in done] == [(0, ""), (3, "")]
        assert "CRITICAL nan" in done[0].stderr
        assert "failed before any step" in done[1].stderr
        assert [message["title"] for message in receiver.accepted] == ["new: CRITICAL failed-start"]


@pytest.fixture
def growing(tmp_path):
    watched = Watched(tmp_path, HEALTHY)
    watched.append(logs.steps(30, loss=[1]))
    yield watched
    watched.monitor.close()


def test_after_a_kill_it_stays_until_the_silence_has_rung(growing):
    assert keeps_vigil(growing.wait(600), 600)
    assert not keeps_vigil(growing.wait(3600), 4200)
    assert [alert.kind for alert in growing.snapshot.rung] == ["stall"]


def test_after_a_kill_it_leaves_a_run_that_goes_on(growing):
    growing.wait(30)
    assert not keeps_vigil(growing.append(logs.steps(31, loss=[1])), 30)


def test_trouble_is_drawn_at_once_and_progress_calmly(growing):
    painter = Painter(rich=True)
    assert painter.frame(growing.snapshot, [], 0)
    assert not painter.frame(growing.wait(1), [], 200)
    assert painter.frame(growing.append(logs.steps(31, loss=[1])), [], 1000)
    assert not painter.frame(growing.append(logs.steps(32, loss=[1])), [], 1001)
    assert "CRITICAL" in painter.frame(growing.append(logs.steps(33, loss=[math.nan])), [], 1002).html


def test_a_broken_matplotlib_costs_only_the_charts(growing, monkeypatch):
    monkeypatch.setitem(sys.modules, "ttswatch.output.drawing", None)
    html = Painter(rich=True).frame(growing.snapshot, [], 0).html
    assert "Healthy" in html
    assert "No charts" in html

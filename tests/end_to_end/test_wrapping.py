"""`ttswatch -- COMMAND`. Whatever happens to ttswatch, the trainer goes on."""

import contextlib
import json
import math
import os
import signal
import sys
from pathlib import Path

import psutil
import pytest

import coqui_writer as coqui
import support
from support.logs import noisy, steps, traceback
from support.program import Background, reports, ttswatch
from support.terminal import TTSWATCH, Terminal, eventually
from support.trainer_logs import LOGS

COMMAND = ("--", sys.executable, Path(support.__file__).with_name("scripted_trainer.py"))
STOPPING = ("--stop-on-divergence", "--grace", 0, "--on-alert", "cat >> alerts")
NANS = steps(40, loss=[math.nan] * 10)


class Script:
    def __init__(self, folder):
        self.folder, self.run, self._said = folder, folder / "run", 0
        self.run.mkdir()
        self.say(coqui.startup() + coqui.epoch(0, 9, folder=self.run) + steps(loss=noisy(20)))

    def write(self, name, text):
        (self.folder / "partial").write_text(text)
        (self.folder / "partial").rename(self.folder / name)

    def say(self, text):
        self.write(f"say-{self._said}", text)
        self._said += 1

    def save(self):
        (self.run / "checkpoint_19.pth").write_text("good weights")
        os.utime(self.run / "checkpoint_19.pth", (1e9, 1e9))
        self.say(coqui.checkpoint(19, self.run) + steps(20, loss=noisy(20)))

    def lines(self, name):
        return (self.folder / name).read_text().splitlines() if (self.folder / name).exists() else []

    def assert_unharmed(self):
        self.say("more than a pipe holds\n" * 20_000)
        assert eventually((self.folder / f"said-{self._said - 1}").exists)
        assert (self.lines("signals"), len(self.lines("pids"))) == ([], 1)


@pytest.fixture
def script(tmp_path):
    script = Script(tmp_path)
    yield script
    script.write("exit", "0")
    for pid in script.lines("pids"):
        with contextlib.suppress(psutil.NoSuchProcess, psutil.TimeoutExpired):
            psutil.Process(int(pid)).wait(0.2)


def attended(script, *options):
    return Terminal(TTSWATCH, *options, *COMMAND, cwd=script.folder)


@pytest.mark.parametrize("key", ["q", "\x03"])
def test_quitting_asks_leaves_it_running_and_the_same_command_reattaches(script, key, private_home):
    with attended(script) as terminal:
        terminal.see("step 19")
        terminal.type(key)
        terminal.see("Quit and leave it running")
        terminal.type("\r")
        assert terminal.exit_status() == 0
        terminal.see(rf"(?s)PID {script.lines('pids')[0]}\. Its output goes to /.*To reattach")
    script.assert_unharmed()
    with attended(script) as terminal:
        terminal.see("already training here")
        terminal.type("\r")
        terminal.see("step 19")
        script.say(traceback("RuntimeError: CUDA out of memory."))
        script.write("exit", "7")
        terminal.see("(?s)crashed.*CUDA out of memory")
        eventually(lambda: '"status": 7' in next(private_home.glob("state/*/spool/*.state")).read_text())
        terminal.hear(1)
        terminal.type("q")
        assert terminal.exit_status() == 7
    assert len(script.lines("pids")) == 1


@pytest.mark.parametrize("blow", ["kill -9", "hang-up"])
def test_the_trainer_outlives(script, blow):
    with attended(script) as terminal:
        terminal.see("step 19")
        os.killpg(terminal.process.pid, signal.SIGKILL) if blow == "kill -9" else terminal.hang_up()
        eventually(lambda: terminal.process.poll() is not None)
    script.assert_unharmed()


@pytest.mark.parametrize(("said", "sent"), [("", "SIGINT"), (NANS, "SIGTERM")], ids=["healthy", "ruined"])
def test_stopping_by_hand_lets_only_a_healthy_trainer_save(script, said, sent):
    script.say(said)
    with attended(script) as terminal:
        terminal.see("CRITICAL" if said else "step 19")
        terminal.type("q")
        terminal.see("Stop it and quit")
        terminal.type("s")
        assert terminal.exit_status() == 128 + getattr(signal, sent)
    assert script.lines("signals") == [sent]


def test_without_a_terminal_it_passes_output_signals_and_status_through(script):
    with Background(script.folder, *COMMAND) as program:
        program.see("GLOBAL_STEP: 19")
        for count, number in enumerate((signal.SIGUSR1, signal.SIGUSR2, signal.SIGTERM), 1):
            program.process.send_signal(number)
            eventually(lambda count=count: len(script.lines("signals")) == count)
        assert program.exit_status() == 128 + signal.SIGTERM
    assert script.lines("signals") == ["SIGUSR1", "SIGUSR2", "SIGTERM"]


def test_without_a_terminal_a_mistake_of_its_own_does_not_cost_the_job(script, private_home):
    (private_home / "config/ttswatch").mkdir(parents=True)
    (private_home / "config/ttswatch/config.toml").write_text("not toml")
    (private_home / "state").write_text("not a folder")
    script.write("exit", "3")
    done = ttswatch("--pattern", "(", *COMMAND, cwd=script.folder, env=os.environ | {"TMPDIR": str(script.folder)})
    assert (done.returncode, "GLOBAL_STEP: 19" in done.stdout, "going on without it" in done.stderr) == (3, True, True)


def test_the_trainer_gets_neither_the_secrets_nor_ttswatchs_own_limits(tmp_path):
    with Terminal(
        "env", "TTSWATCH_NOTIFY=json://127.0.0.1:1/x", TTSWATCH, "--plain", "--", "sh", "-c", "env > env", cwd=tmp_path
    ) as terminal:
        assert terminal.exit_status() == 0
    names = {line.partition("=")[0] for line in (tmp_path / "env").read_text().splitlines()}
    assert "PYTHONUNBUFFERED" in names
    assert not names & {"TTSWATCH_NOTIFY", "TTSWATCH_DRAIN", "OPENBLAS_NUM_THREADS"} - set(os.environ)


def test_a_command_that_is_not_there_gets_one_clear_line(tmp_path):
    done = ttswatch("--", "no-such-trainer", cwd=tmp_path)
    assert (done.returncode, done.stderr) == (
        2,
        "ttswatch: no-such-trainer: cannot be started: no such file or directory\n",
    )


def kinds_sent(script):
    return [json.loads(line)["kind"] for line in script.lines("alerts")]


def test_a_ruined_run_is_stopped_on_its_tenth_record_with_its_good_checkpoint_kept(script):
    script.save()
    with Background(script.folder, *STOPPING, *COMMAND) as program:
        script.say(steps(40, loss=[math.nan] * 9))
        program.see("will be stopped if")
        script.assert_unharmed()
        script.say(steps(49, loss=[math.nan]))
        assert program.exit_status() == 128 + signal.SIGTERM
    assert script.lines("signals") == ["SIGTERM"]
    assert (script.folder / "run.good/step_19/checkpoint_19.pth").read_text() == "good weights"
    assert sorted(kinds_sent(script)) == ["auto-stop", "nan"]


def test_it_is_not_stopped_if_its_good_checkpoint_cannot_be_kept(script):
    (script.folder / "run.good").write_text("in the way")
    script.save()
    script.say(NANS)
    with Background(script.folder, *STOPPING, *COMMAND) as program:
        program.see("NOT stopped")
        script.assert_unharmed()
        eventually(lambda: "not-stopped" in kinds_sent(script))


@pytest.mark.parametrize(
    ("grace", "said", "seen"),
    [(300, NANS, "will be stopped if this lasts 5m"), (0, steps(40, loss=["1.0  (nan)"] * 30), "between logged steps")],
    ids=["within the grace time", "on running means alone"],
)
def test_it_is_not_stopped(script, grace, said, seen):
    script.say(said)
    with Background(script.folder, "--stop-on-divergence", "--grace", grace, *COMMAND) as program:
        program.see(seen)
        script.assert_unharmed()


def test_the_folder_of_a_trainer_that_never_names_it_is_found_by_its_checkpoints(tmp_path):
    (tmp_path / "cp").mkdir()
    (tmp_path / "cp/g_00000005").touch()
    (tmp_path / "said").write_text(LOGS["hifigan"])
    [saved] = reports("--", "cat", "said", cwd=tmp_path)[0]["checkpoints"]
    assert (saved["path"], saved["exists"]) == (str(tmp_path / "cp/g_00000005"), True)

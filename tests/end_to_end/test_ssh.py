import json
import math
import os
import random
import shutil
import subprocess
import time
from contextlib import ExitStack, closing

import pytest

import coqui_writer as coqui
from support.logs import DEMO_LOGS, START, demo, noisy, steps, traceback
from support.program import append, polled_until, reports, ttswatch
from support.sshd import Sshd
from support.terminal import TTSWATCH, Terminal
from support.watching import points
from ttswatch.monitor.monitor import Monitor
from ttswatch.output.facts import facts
from ttswatch.sources.choose import open_source

HEALTHY = START + steps(loss=noisy(40))
AWKWARD = """it's a "run" $(touch ran) `touch ran` *é\\"""


@pytest.fixture
def sshd(tmp_path_factory, monkeypatch):
    server = Sshd(tmp_path_factory.mktemp("sshd"), monkeypatch)
    yield server
    server.kill()


@pytest.fixture
def watch(sshd):
    with ExitStack() as stack:
        yield lambda path: stack.enter_context(
            closing(Monitor(stack.enter_context(closing(open_source(f"box:{path}", live=True)))))
        )


def make_run(folder, text=HEALTHY):
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "trainer_0_log.txt").write_text(text)
    return folder / "trainer_0_log.txt"


def without_source(report):
    return report | {"source": None}


def at_step(step):
    return lambda snapshot: snapshot.state.run.step == step


def test_a_run_folder_reads_as_it_does_on_its_own_machine(sshd, tmp_path, private_home):
    run = tmp_path / AWKWARD
    make_run(run, HEALTHY + coqui.checkpoint(10) + coqui.checkpoint(20))
    (run / "checkpoint_20.pth").write_bytes(b"weights")
    (run / "config.json").write_text(json.dumps({"model": "vits"}))
    [far], [near] = reports(f"box:{run}"), reports(run)
    assert without_source(far) == without_source(near)
    assert (far["source"], far["model"]) == (f"box:{run}", "VITS")
    assert [each["exists"] for each in far["checkpoints"]] == [False, True]
    assert not list(sshd.folder.glob("ran")) + list(tmp_path.rglob("ran"))
    assert not list(private_home.rglob("*.mirror"))


def test_every_way_to_name_a_file(sshd):
    (sshd.folder / "my log.txt").write_text(HEALTHY)
    url = f"ssh://{sshd.user}@127.0.0.1:{sshd.port}"
    names = ["box:my log.txt", "box:~/my log.txt", f"{url}{sshd.folder}/my%20log.txt", f"{url}/~/my log.txt", "behind:"]
    assert [report["step"] for report in reports(*names)] == [39] * len(names)


def test_a_folder_of_runs_gives_a_report_for_each(sshd, tmp_path):
    for age, name in enumerate(["new", "deep/er/old"]):
        os.utime(make_run(tmp_path / name, START + steps(loss=noisy(10 + age))), (time.time() - 9999 * age,) * 2)
    (tmp_path / "notes.txt").write_text("nothing")
    found = [(report["source"], report["step"], report["status"]) for report in reports(f"box:{tmp_path}")]
    assert found == [(f"box:{tmp_path}/deep/er/old", 10, "silent"), (f"box:{tmp_path}/new", 9, "running")]


def test_a_far_side_with_only_busybox_is_enough(sshd, tmp_path):
    if not (busybox := shutil.which("busybox")):
        pytest.skip("busybox is not installed")
    (tmp_path / "tools").mkdir()
    for tool in ("sh", "ls", "dd", "df", "find", "date", "sed"):
        (tmp_path / "tools" / tool).symlink_to(busybox)
    make_run(tmp_path / "a run", demo("diverging.txt"))
    (tmp_path / "a run/checkpoint_10000.pth").write_bytes(b"weights")
    sshd.kill()
    sshd.start(path=tmp_path / "tools")
    assert without_source(reports(f"box:{tmp_path}/a run")[0]) == without_source(reports(tmp_path / "a run")[0])


def test_a_folder_that_a_log_names_is_listed_but_never_run(sshd, tmp_path):
    run = tmp_path / AWKWARD
    run.mkdir()
    (run / "checkpoint_20.pth").write_bytes(b"weights")
    (tmp_path / "nohup.out").write_text(coqui.startup() + coqui.epoch(0, 9, 0, run) + steps(loss=noisy(30)))
    [report] = reports(f"box:{tmp_path}")
    assert [each["path"] for each in report["checkpoints"]] == [f"{run}/checkpoint_20.pth"]
    assert not list(sshd.folder.glob("ran")) + list(tmp_path.rglob("ran"))


def test_killing_sshd_in_the_middle_of_a_record_loses_and_doubles_nothing(sshd, watch, tmp_path):
    losses, chance = [round(each, 5) for each in noisy(400)], random.Random(6)
    text = START + steps(loss=losses)
    cuts = [text.index("loss: ", text.index(f"GLOBAL_STEP: {step}\n")) + chance.randint(1, 9) for step in (100, 300)]
    log = make_run(tmp_path, text[: cuts[0]])
    monitor = watch(tmp_path)
    for cut, end in zip(cuts, [cuts[1], len(text)], strict=True):
        polled_until(monitor, lambda _, cut=cut: monitor.paths and monitor.paths[0].stat().st_size == cut)
        sshd.kill()
        append(log, text[cut:end])
        dropped = polled_until(monitor, lambda snapshot: snapshot.state.seen.disconnected is not None)
        assert facts(dropped.state).status == "disconnected"
        sshd.start()
    last = polled_until(monitor, lambda snapshot: at_step(399)(snapshot) and snapshot.state.seen.disconnected is None)
    assert monitor.paths[0].read_text() == text
    assert points(last, "loss") == list(enumerate(losses))
    assert (len(last.state.run.main.launches), last.rung, facts(last.state).status) == (1, (), "running")


def test_history_does_not_ring_however_long_it_takes_to_arrive(watch, tmp_path):
    log = make_run(tmp_path, START + steps(loss=noisy(40_000) + [math.nan] * 3))
    os.utime(log, (time.time() - 7200,) * 2)
    monitor = watch(log)
    first = polled_until(monitor, lambda snapshot: True)
    assert (first.state.run.step, first.health, first.rung) == (40_002, "critical", ())
    assert first.state.seen.quiet == pytest.approx(7200, abs=120)
    append(log, steps(40_003, loss=[math.nan]))
    assert [alert.kind for alert in polled_until(monitor, lambda snapshot: snapshot.rung).rung] == ["nan"]


@pytest.mark.parametrize("count", [5, 80])
def test_a_log_that_is_written_anew_continues_the_run(watch, tmp_path, count):
    log = make_run(tmp_path)
    monitor = watch(log)
    polled_until(monitor, at_step(39))
    log.write_text(START + steps(100, loss=noisy(count, seed=1)))
    assert polled_until(monitor, at_step(99 + count)).state.run.records("train") == 40 + count


def test_it_waits_for_a_run_moves_on_to_the_next_and_sees_it_deleted(watch, tmp_path):
    monitor = watch(tmp_path / "out")
    polled_until(monitor, lambda snapshot: snapshot.verdict.text == "Waiting: no such file or folder.")
    make_run(tmp_path / "out/first", HEALTHY + traceback("ValueError: bad"))
    assert polled_until(monitor, lambda snapshot: snapshot.rung).rung[0].kind == "crash"
    make_run(tmp_path / "out/second", START + steps(loss=noisy(7)))
    assert polled_until(monitor, at_step(6)).name == "second"
    shutil.rmtree(tmp_path / "out/second")
    assert "deleted" in polled_until(monitor, lambda snapshot: snapshot.state.status.ended).alerts[-1].message


def test_the_host_key_question_comes_before_the_dashboard(sshd):
    with Terminal(TTSWATCH, f"stranger:{DEMO_LOGS}/healthy.txt") as terminal:
        terminal.see("Are you sure you want to continue connecting")
        terminal.type("yes\n")
        terminal.see("step 7,975")
        terminal.type("q")
        assert terminal.exit_status() == 0


def test_a_changed_host_key_is_refused(sshd):
    (sshd.folder / "known_hosts").write_text(f"box {(sshd.folder / 'user.pub').read_text()}")
    done = ttswatch(f"box:{DEMO_LOGS}/healthy.txt", "--json")
    assert (done.returncode, done.stdout) == (2, "")
    assert "REMOTE HOST IDENTIFICATION HAS CHANGED" in done.stderr
    assert done.stderr.endswith("could not connect: Host key verification failed\n")


@pytest.mark.parametrize(
    ("path", "option", "cause"),
    [("/no/such", "--summary", "no such file or folder"), ("/", "--keep-good", "only where the checkpoints are")],
)
def test_what_cannot_be_done_gets_one_clear_line(sshd, path, option, cause):
    done = ttswatch(f"box:{path}", option, preexec_fn=os.setsid)
    assert (done.returncode, done.stderr.count("\n")) == (2, 1)
    assert cause in done.stderr


def test_several_hosts_are_followed_at_once(sshd, tmp_path):
    make_run(tmp_path / "alpha", demo("healthy.txt"))
    make_run(tmp_path / "beta", demo("colab-crash.txt"))
    done = ttswatch(f"box:{tmp_path}/alpha", f"behind:{tmp_path}/beta", "--plain")
    assert (done.returncode, "alpha  finished" in done.stdout, "beta  crashed" in done.stdout) == (1, True, True)


def test_a_local_path_with_a_colon_is_never_a_host(tmp_path):
    (tmp_path / "box:log").write_text(HEALTHY)
    no_ssh = os.environ | {"PATH": ""}
    done = subprocess.run([TTSWATCH, "box:log", r"C:\runs", "--json"], cwd=tmp_path, env=no_ssh, capture_output=True)
    assert (json.loads(done.stdout)["step"], done.stderr) == (39, b"ttswatch: C:\\runs: no such file or folder\n")

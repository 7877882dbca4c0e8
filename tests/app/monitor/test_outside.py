"""What a connection, a scheduler or a parent process says of a run, on the test's clock."""

import math

import pytest

from support.logs import KEPT, START, noisy, steps, traceback
from support.watching import Watched, alerts_of
from ttswatch.output.facts import facts
from ttswatch.run.gpu import Gpu
from ttswatch.run.surroundings import Job
from ttswatch.sources.pipe import explain_exit
from ttswatch.sources.source import Outside

HEALTHY = START + steps(loss=noisy(40))
OLD_COQUI = " > Using CUDA: True\n > EPOCH: 0/9\n --> STEP: 1/9 -- GLOBAL_STEP: 1\n | > loss: 1.0  (1.0)\n\n"
SURVIVED_ERROR = 'Traceback (most recent call last):\n  File "a.py", line 1, in plot\n    x\nValueError: no\n\n'
REQUEUED = "slurmstepd: error: *** JOB 7 ON a CANCELLED AT 2026-03-01T10:00:00 DUE TO PREEMPTION ***\n"
RUNNING, PENDING = Job("job 7 is running", True), Job("job 7 is pending", False)


def told(watched, seconds=0, **outside):
    watched.monitor.source.observe = lambda: Outside(**outside)
    return watched.wait(seconds)


@pytest.fixture
def live(tmp_path):
    watched = Watched(tmp_path, HEALTHY)
    watched.append(steps(40, loss=[1.0]) + "\n > CHECKPOINT : /runs/checkpoint_40.pth\n")
    return watched


def test_a_disconnection_is_no_stall_and_is_critical_after_ten_minutes(live):
    soon = told(live, 30, disconnected=30)
    assert (facts(soon.state).status, soon.alerts) == ("disconnected", [])
    assert (told(live, 569, disconnected=599).health, live.snapshot.rung) == ("warning", ())
    told(live, 1, disconnected=600)
    lost = told(live, 7200, disconnected=7800)
    assert [(alert.kind, alert.severity.label) for alert in lost.alerts] == [("disconnected", "critical")]
    assert [alert.kind for alert in lost.rung] == ["disconnected"]

    live.append(steps(41, loss=[1.0]))
    back = told(live)
    assert (back.health, facts(back.state).status, back.state.seen.longest_quiet) == ("ok", "running", 0)


def test_a_machine_that_is_lost_before_the_log_next_grows_rings_too(tmp_path):
    watched = Watched(tmp_path, HEALTHY)
    assert [alert.kind for alert in told(watched, 600, disconnected=600).rung] == ["disconnected"]


def test_a_machine_that_goes_after_its_run_has_ended_is_no_news(live):
    live.append(" > Keyboard interrupt detected.\n")
    lost = told(live, 3600, disconnected=3600)
    assert (lost.health, lost.rung, facts(lost.state).status) == ("ok", (), "stopped")


def test_time_in_the_queue_is_no_stall_but_silence_after_it_is(live):
    told(live, job=RUNNING)
    told(live, 86400, job=PENDING)
    assert told(live, 30, job=RUNNING).alerts == []
    assert told(live, 900, job=RUNNING).alerts[0].message.startswith("Nothing has been logged for 15m")


def test_a_preemption_is_no_ending_even_before_the_scheduler_says_so(live):
    told(live, job=RUNNING)
    live.append(REQUEUED)
    snapshot = live.wait(3600)
    assert (snapshot.verdict.text, snapshot.alerts, snapshot.rung) == ("Waiting: job 7 is running.", [], ())


def test_a_crash_rings_although_its_job_goes_on(live):
    told(live, job=RUNNING)
    live.append(KEPT)
    assert [alert.kind for alert in live.wait(2).rung] == ["crash"]


@pytest.mark.parametrize(
    ("log", "code", "status", "message", "rings"),
    [
        (HEALTHY, 0, "finished", "Training finished after step 39.", True),
        (HEALTHY + SURVIVED_ERROR, 0, "finished", "Training finished after step 39.", True),
        (HEALTHY, -9, "crashed", "Crashed after step 39: it was ended by SIGKILL.", True),
        (HEALTHY, 4, "crashed", "Crashed after step 39: it exited with status 4.", True),
        (HEALTHY, -15, "stopped", "Stopped after step 39: it was ended by SIGTERM.", True),
        (HEALTHY, 130, "stopped", "Stopped after step 39: it was interrupted.", False),
        (HEALTHY + traceback("ValueError: no"), 0, "crashed", "Crashed after step 39: ValueError: no (train", False),
        (OLD_COQUI + KEPT, 0, "stopped", "Training was interrupted after step 1.", False),
        ("", 1, "crashed", "The start failed before any step, while setting up: it exited with status 1.", True),
    ],
    ids=range(9),
)
def test_an_exit_status_explains_the_ending(tmp_path, log, code, status, message, rings):
    """Those that do not ring were interrupted, or had ended before they were watched."""
    watched = Watched(tmp_path, log)
    told(watched, exit=explain_exit(code))
    snapshot = watched.wait(2)
    assert (snapshot.state.status.value, len(snapshot.rung)) == (status, rings)
    assert snapshot.alerts[-1].message.startswith(message)


def test_an_exit_that_was_there_at_first_sight_is_history(tmp_path):
    watched = Watched(tmp_path, HEALTHY + steps(40, loss=[math.nan] * 3))
    watched.monitor = type(watched.monitor)(watched.monitor.source)
    told(watched, exit=explain_exit(1))
    assert (watched.wait(2).health, watched.snapshot.rung) == ("critical", ())


def test_a_stall_says_what_the_gpus_are_doing(live):
    live.monitor._gpus = lambda: (Gpu(0, "card", use=0),)
    [stall] = alerts_of(live.wait(1000), "stall")
    assert stall.evidence == ("On this machine now, GPU 0 is 0% busy.",)

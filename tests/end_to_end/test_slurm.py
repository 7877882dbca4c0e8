"""Against a real slurmctld and slurmd. What they cannot do here in good time is in app/sources/test_slurm_jobs.py."""

import json
import re
from contextlib import closing

import pytest

import coqui_writer as coqui
from support.logs import noisy, steps
from support.program import Background, polled_until, reports, ttswatch
from support.slurm import cluster, slurm
from support.terminal import TTSWATCH, eventually
from ttswatch.monitor.monitor import Monitor
from ttswatch.output.facts import facts
from ttswatch.run.state import Status
from ttswatch.sources.choose import open_source

TRAIN = 'cat "launch${SLURM_RESTART_COUNT:-0}" >&2; until [ -e end ]; do sleep 0.1; done; exit "$(cat end)"'


@pytest.fixture(scope="module", autouse=True)
def real_cluster():
    with cluster():
        yield


@pytest.fixture
def folder(tmp_path):
    """Each launch of the job trains in a new run folder, which the log names by a relative path."""
    folder = tmp_path / "my voice"
    for launch in (0, 1):
        (folder / f"run{launch}").mkdir(parents=True)
        (folder / f"run{launch}/config.json").write_text(json.dumps({"save_step": 1000}))
        text = coqui.startup() + coqui.epoch(0, 1000, 0, f"run{launch}")
        (folder / f"launch{launch}").write_text(text + steps(40 * launch, loss=noisy(40), step_time=[2.0] * 40))
    return folder


def submit(folder, *options, script=TRAIN):
    return slurm("sbatch", "--parsable", "-J", "voice", *options, "--wrap", script, cwd=folder)


def end(folder, status):
    (folder / "ending").write_text(str(status))
    (folder / "ending").rename(folder / "end")


def test_a_job_is_followed_from_the_queue_through_a_requeue_to_its_end(folder):
    job = submit(folder, "--hold", "--time=30", "-o", "%x-%4j-%N.out")
    [report] = reports(f"slurm:{job}")
    assert (report["status"], report["verdict"]) == ("waiting", f"Waiting: job {job} is pending (JobHeldUser).")
    with closing(open_source(f"slurm:{job}", live=True)) as source, closing(Monitor(source)) as monitor:
        monitor.poll()
        slurm("scontrol", "release", job)
        running = polled_until(monitor, lambda each: each.state.status is Status.RUNNING and each.state.run.step == 39)
        assert re.fullmatch(
            r"time limit in (2\d|30)m, next checkpoint in 32m \(too late\)", facts(running.state).remark
        )

        slurm("scontrol", "requeue", job)
        queued = polled_until(monitor, lambda each: "pending" in facts(each.state).remark)
        assert (queued.state.status, queued.alerts, queued.rung) == (Status.WAITING, [], ())

        slurm("scontrol", "update", "job", job, "StartTime=now")
        again = polled_until(monitor, lambda each: each.state.status is Status.RUNNING and each.state.run.step == 79)
        assert (again.state.seen.folder.path, again.state.run.records("train")) == (str(folder / "run1"), 80)
        assert again.rung == ()

        end(folder, 0)
        done = polled_until(monitor, lambda each: each.state.status.ended)
    assert (done.state.status, [alert.kind for alert in done.rung]) == (Status.FINISHED, ["finished"])


def test_plain_ends_with_a_job_that_fails_without_a_word(folder):
    job = submit(folder, "-o", "out", "-e", "err")
    with Background(folder, f"slurm:{job}", "--on-alert", "cat >> alerts") as watching:
        watching.see("step 39")
        end(folder, 3)
        assert watching.exit_status() == 1
    assert f"Crashed after step 39: job {job} failed with exit code 3." in watching.text
    assert json.loads((folder / "alerts").read_text())["kind"] == "crash"


def test_a_job_that_is_cancelled_in_the_queue_has_stopped(folder):
    job = submit(folder, "--hold")
    slurm("scancel", job)
    [report] = reports(f"slurm:{job}")
    assert (report["status"], report["alerts"][0]["message"]) == ("stopped", f"Stopped: job {job} was cancelled.")


def test_inside_sbatch_the_output_passes_through_and_the_job_gets_the_trainers_status(folder):
    (folder / "train.sh").write_text(f"trap 'exit 7' USR1; {TRAIN}")
    job = submit(folder, "-o", "out", script=f"exec {TTSWATCH} -- sh train.sh")
    eventually(lambda: (folder / "out").exists() and "ttswatch: " in (folder / "out").read_text())
    eventually(lambda: "GLOBAL_STEP: 39" in (folder / "out").read_text())
    slurm("scancel", "--batch", "--signal=USR1", job)
    eventually(lambda: "JobState=FAILED" in slurm("scontrol", "show", "job", job))
    [report] = reports(f"slurm:{job}")
    assert report["records"]["train"] == 40
    assert report["alerts"][-1]["message"] == f"Crashed after step 39: job {job} failed with exit code 7."


def test_an_array_is_named_by_one_of_its_tasks(folder):
    job = submit(folder, "--array=1-2")
    end(folder, 0)
    eventually(lambda: slurm("scontrol", "show", "job", job).count("JobState=COMPLETED") == 2)
    assert reports(f"slurm:{job}_2")[0]["step"] == 39
    assert f"such as slurm:{job}_1" in ttswatch(f"slurm:{job}").stderr


@pytest.mark.parametrize(("name", "cause"), [("slurm:99999", "no such job"), ("slurm:--all", "by its number")])
def test_a_job_that_is_not_there_gets_one_clear_line(name, cause):
    done = ttswatch(name)
    assert (done.returncode, done.stderr.count("\n"), cause in done.stderr) == (2, 1, True)

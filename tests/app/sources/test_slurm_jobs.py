"""Endings that a test cluster cannot bring about in good time, from Slurm's documented output."""

import os
from contextlib import closing

import pytest

from support.logs import START, noisy, steps
from ttslog.events import UnreadableError
from ttswatch.monitor.monitor import Monitor
from ttswatch.sources.choose import open_source

SHOWN = """JobId=7 JobName=voice JobState=RUNNING
   UserId=ada(1000) GroupId=ada(1000) MCS_label=N/A
   JobState={state} Reason=None Dependency=(null)
   Requeue=1 Restarts=0 BatchFlag=1 Reboot=0 ExitCode=0:15
   RunTime=1-00:00:12 TimeLimit=UNLIMITED TimeMin=N/A
   WorkDir={folder}
   Comment=JobState=PENDING
   StdErr={folder}/slurm-7.out
   StdOut={folder}/slurm-7.out
"""


@pytest.fixture
def report(tmp_path, monkeypatch):
    (tmp_path / "slurm-7.out").write_text(START + steps(loss=noisy(40)))
    monkeypatch.setenv("PATH", f"{tmp_path}:{os.environ['PATH']}")

    def report(**commands):
        for name, script in commands.items():
            (tmp_path / name).write_text(f"#!/bin/sh\n{script}\n")
            (tmp_path / name).chmod(0o755)
        with closing(open_source("slurm:7", live=False)) as source, closing(Monitor(source)) as monitor:
            return monitor.report()

    return report


@pytest.mark.parametrize(
    ("state", "status", "said"),
    [
        ("TIMEOUT", "stopped", "job 7 reached its time limit. The model is fine. Resume"),
        ("PREEMPTED", "stopped", "job 7 was preempted, and not requeued"),
        ("OUT_OF_MEMORY", "crashed", "job 7 ran out of memory. That is the job's RAM, not the GPU's: raise --mem."),
        ("NODE_FAIL", "crashed", "job 7 lost its node"),
        ("FAILED", "crashed", "job 7 failed on signal 15"),
    ],
)
def test_final_states(report, tmp_path, state, status, said):
    snapshot = report(scontrol=f"echo '{SHOWN.format(state=state, folder=tmp_path)}'")
    [alert] = snapshot.alerts
    assert (snapshot.state.status.value, said in f"{alert.message} {alert.advice}") == (status, True)


@pytest.mark.parametrize("state", ["SUSPENDED", "REQUEUE_HOLD", "COMPLETING", "SPECIAL_EXIT"])
def test_a_job_that_may_go_on_is_waiting(report, tmp_path, state):
    snapshot = report(scontrol=f"echo '{SHOWN.format(state=state, folder=tmp_path)}'")
    assert (snapshot.state.status.value, snapshot.alerts) == ("waiting", [])


def test_a_job_that_the_controller_forgot_is_found_in_accounting(report, tmp_path):
    snapshot = report(
        scontrol="echo 'slurm_load_jobs error: Invalid job id specified' >&2; exit 1",
        sacct=f"case $* in *StdOut*) exit 1; esac; printf '7\\tCANCELLED by 0\\tada\\t0:0\\tvoice\\t{tmp_path}\\n'",
    )
    assert snapshot.alerts[0].message == "Stopped after step 39: job 7 was cancelled."


def test_a_controller_that_is_down_is_not_a_job_that_is_gone(report):
    with pytest.raises(UnreadableError, match=r"Slurm does not answer: .*Unable to contact"):
        report(scontrol="echo 'slurm_load_jobs error: Unable to contact slurm controller' >&2; exit 1")

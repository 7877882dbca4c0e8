import math

import pytest

import coqui_writer as coqui
from support.logs import KEPT, START, demo, noisy, steps, traceback
from support.watching import Watched, report
from ttswatch.monitor.monitor import Clock, Monitor

HEALTHY = START + steps(loss=noisy(60))
NANS = steps(60, loss=[math.nan] * 3)


def rung(snapshot):
    return [alert.kind for alert in snapshot.rung]


def test_a_healthy_run_rings_only_when_it_finishes(tmp_path):
    log, watched = demo("healthy.txt"), Watched(tmp_path)
    for start in range(0, len(log), 997):
        watched.wait(2)
        watched.append(log[start : start + 997])
    assert rung(watched.wait(2)) == ["finished"]


def test_history_does_not_ring_until_the_log_grows_and_then_once(tmp_path):
    watched = Watched(tmp_path, HEALTHY + NANS)
    assert rung(watched.wait(100)) == []
    assert rung(watched.append(steps(63, loss=[math.nan]))) == ["nan"]
    assert rung(watched.append(steps(64, loss=[math.nan] * 9))) == ["nan"]


def test_relaunching_a_crashed_run_does_not_ring_for_the_old_crash(tmp_path):
    watched = Watched(tmp_path, HEALTHY + NANS + KEPT)
    watched.append(coqui.startup(restored=50))
    watched.wait(5)
    watched.append(coqui.epoch(0, 9) + steps(51, loss=noisy(5)))
    assert (rung(watched.wait(5)), watched.snapshot.health) == ([], "ok")


def test_an_unfinished_record_is_shown_at_once_but_rings_only_after_a_second(tmp_path):
    watched = Watched(tmp_path, HEALTHY)
    watched.append(steps(60, loss=[math.nan]))
    assert (watched.snapshot.health, rung(watched.snapshot)) == ("critical", [])
    assert rung(watched.wait(1)) == ["nan"]


def test_one_incident_rings_once_however_many_alerts_it_raises(tmp_path):
    watched = Watched(tmp_path, HEALTHY)
    watched.append(steps(60, loss=[5, 9, 50, 900]))
    watched.wait(600)
    watched.append(steps(64, loss=[math.nan] * 4))
    assert {alert.kind for alert in watched.snapshot.alerts if alert.active} == {"divergence", "nan"}
    assert rung(watched.wait(5)) == ["divergence"]


def test_a_second_incident_rings_again(tmp_path):
    watched = Watched(tmp_path, HEALTHY)
    watched.append(NANS)
    watched.append(steps(63, loss=noisy(60)))
    assert rung(watched.append(steps(123, loss=[math.nan] * 4))) == ["nan", "nan"]


def test_a_crash_rings_once_though_its_traceback_comes_later(tmp_path):
    watched = Watched(tmp_path, HEALTHY)
    watched.append(KEPT)
    watched.wait(60)
    watched.append(traceback("OSError: x"))
    assert rung(watched.wait(60)) == ["crash"]


@pytest.mark.parametrize(("delay", "kinds"), [(2, ["nan"]), (3000, ["nan", "crash"])])
def test_an_ending_rings_too_unless_it_is_part_of_what_just_rang(tmp_path, delay, kinds):
    watched = Watched(tmp_path, HEALTHY)
    watched.append(NANS)
    watched.now += delay
    assert rung(watched.append(KEPT)) == kinds


def test_ctrl_c_does_not_ring(tmp_path):
    watched = Watched(tmp_path, HEALTHY)
    watched.append(" > Keyboard interrupt detected.\n" + KEPT)
    assert (rung(watched.wait(5)), report(watched.snapshot)["status"]) == ([], "stopped")


def test_an_error_that_training_survives_does_not_ring(tmp_path):
    watched = Watched(tmp_path, HEALTHY)
    watched.append('Traceback (most recent call last):\n  File "a.py", line 3, in plot\nValueError: x\n')
    assert watched.wait(5).health == "warning"
    watched.append(steps(60, loss=noisy(2)))
    assert (rung(watched.wait(5)), watched.snapshot.alerts) == ([], [])


def test_each_failed_start_rings(tmp_path):
    watched = Watched(tmp_path, coqui.startup())
    for _ in range(2):
        watched.append(coqui.epoch(0, 9, seconds=None) + KEPT)
        watched.wait(100)
    assert rung(watched.snapshot) == ["failed-start"] * 2


def test_a_snapshot_does_not_change_when_the_log_grows(tmp_path):
    watched = Watched(tmp_path, HEALTHY)
    earlier = watched.snapshot
    before = report(earlier)
    watched.append(steps(60, loss=noisy(5000)))
    assert report(earlier) == before


@pytest.mark.parametrize("jump", [-86400, 86400])
def test_a_jump_of_the_clock_is_no_stall_and_loses_nothing(tmp_path, jump):
    watched, shift = Watched(tmp_path), [0]
    watched.monitor = Monitor(watched.monitor.source, clock=Clock(lambda: watched.now + shift[0], lambda: watched.now))
    watched.wait(0)
    watched.append(START + steps(loss=noisy(40)))
    shift[0] = jump
    assert (report(watched.wait(5))["status"], watched.snapshot.alerts) == ("running", [])
    assert report(watched.append(steps(40, loss=noisy(5))))["records"]["train"] == 45

import os

import pytest

import coqui_writer as coqui
from support.logs import START, demo, steps
from support.watching import NOON, Watched, alerts_of
from ttswatch.monitor.monitor import Monitor
from ttswatch.sources import local
from ttswatch.sources.local import LocalSource


@pytest.fixture(autouse=True)
def search_at_every_poll(monkeypatch):
    monkeypatch.setattr(local, "_SEARCH_SHARE", float("inf"))


def make_run(folder, content=START, age=0):
    folder.mkdir(parents=True)
    (folder / "trainer_0_log.txt").write_text(content)
    os.utime(folder / "trainer_0_log.txt", (NOON - age, NOON - age))


def test_of_several_runs_the_newest_is_followed_whatever_their_names(tmp_path):
    make_run(tmp_path / "run-March", age=500)
    make_run(tmp_path / "deeper/run-April", age=10)
    make_run(tmp_path / "run-May", age=900)
    assert Monitor(LocalSource(str(tmp_path))).poll().name == "run-April"


def test_it_moves_to_a_run_that_appears_but_not_back_to_one_that_merely_grows(tmp_path):
    watched = Watched(tmp_path / "first", START, source=tmp_path)
    make_run(tmp_path / "second", age=60)
    assert watched.wait(1).name == "second"
    assert watched.append(steps(loss=[1.0])).name == "second"


def test_a_console_capture_counts_where_there_is_no_trainers_log(tmp_path):
    (tmp_path / "requirements.txt").write_text("torch\n")
    (tmp_path / "nohup.out").write_text(demo("colab-crash.txt"))
    assert Monitor(LocalSource(str(tmp_path))).poll().name == "nohup.out"


def test_an_empty_folder_is_waited_for(tmp_path):
    assert Monitor(LocalSource(str(tmp_path))).poll().verdict.text == "Waiting: no training log in this folder."


@pytest.mark.parametrize(("name", "warned"), [("vits-May-02-2026", True), ("glow-May-02-2026", False)])
def test_a_relaunch_from_scratch_beside_a_checkpoint_is_noticed(tmp_path, name, warned):
    watched = Watched(tmp_path / "vits-May-01-2026", START + steps(loss=[1.0]) + coqui.checkpoint(900), source=tmp_path)
    watched.path.with_name("checkpoint_900.pth").write_text("weights")
    watched.wait(1)
    make_run(tmp_path / name, START + steps(loss=[3.0]))
    found = alerts_of(watched.wait(1), "restore")
    assert ["vits-May-01-2026/checkpoint_900.pth" in alert.advice for alert in found] == [True] * warned

import json

import pytest

import coqui_writer as coqui
from support.logs import START, demo, steps
from support.watching import Watched, read, report

RESUMED = (
    START
    + steps(0, 10, loss=[5, 4, 3, 2.5, 9])
    + coqui.startup(restored=20)
    + coqui.epoch(0, 9)
    + steps(35, 10, loss=[2, 1])
)


def test_a_resumed_run_is_one_history_and_its_abandoned_branch_still_counts():
    snapshot = read(RESUMED)
    drawn_steps, drawn = snapshot.state.run.headline("train").history()
    assert (drawn_steps.tolist(), drawn.tolist()) == ([0, 10, 20, 35, 45], [5, 4, 3, 2, 1])
    assert report(snapshot)["metrics"]["train"]["loss"] == {"count": 7, "last": 1, "min": 1, "max": 9}
    assert report(snapshot)["launches"] == 2


def test_a_step_that_goes_back_without_a_header_is_a_launch():
    assert report(read(steps(50, loss=[1, 1]) + steps(10, loss=[2])))["launches"] == 2


def epochs(durations, total=10):
    log, seconds = coqui.startup(), 0
    for number, duration in enumerate([*durations, 0]):
        log += coqui.epoch(number, total, seconds)
        log += coqui.step(number * 100 + 50, {"loss": 1.0, "step_time": 1.0}, "50/100", seconds + 50)
        seconds += duration
    return log


def test_the_time_left_includes_evaluation_and_sheds_one_odd_epoch():
    assert report(read(epochs([300, 300, 9000, 300])))["eta_seconds"] == 5.5 * 300


def test_in_the_first_epoch_the_time_left_comes_from_the_step_time():
    assert report(read(epochs([])))["eta_seconds"] == 9.5 * 100


@pytest.mark.parametrize(("quiet", "status"), [(800, "running"), (1000, "silent")])
def test_silence_is_judged_by_the_runs_own_pace(tmp_path, quiet, status):
    assert report(Watched(tmp_path, epochs([300] * 3)).wait(quiet))["status"] == status


def test_checkpoints_are_found_by_name_in_the_run_folder(tmp_path):
    log = (
        START + coqui.checkpoint(10, "C:\\runs\\a") + coqui.checkpoint(20) + coqui.best_model(20) + coqui.best_model(30)
    )
    for name in ("checkpoint_5.pth", "checkpoint_10.pth", "best_model_30.pth", "best_model.pth"):
        (tmp_path / name).write_text("weights")
    found = report(Watched(tmp_path, log).snapshot)["checkpoints"]
    assert [(each["step"], each["best"], each["exists"]) for each in found] == [
        (5, False, True),
        (10, False, True),
        (20, False, False),
        (20, False, False),
        (30, True, True),
    ]
    assert found[1]["path"] == str(tmp_path / "checkpoint_10.pth")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_the_config_names_the_model(tmp_path, encoding):
    (tmp_path / "config.json").write_text(json.dumps({"model": "tacotron2", "grad_clip": float("inf")}), encoding)
    assert report(Watched(tmp_path, START).snapshot)["model"] == "Tacotron2"


@pytest.mark.parametrize("config", ['{"model": "vi', "[]", '{"model": 7, "epochs": "many", "lr_scheduler": []}'])
def test_a_broken_config_takes_nothing_from_the_log(tmp_path, config):
    (tmp_path / "config.json").write_text(config)
    assert report(Watched(tmp_path, demo("healthy.txt")).snapshot)["model"] == "Glow-TTS"

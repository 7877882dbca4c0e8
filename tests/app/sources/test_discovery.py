import json
import os

import pytest

from support.event_files import NAME, OPENING, scalar
from support.trainer_logs import LOGS
from support.watching import as_bytes, points, report
from ttswatch.monitor.monitor import Monitor
from ttswatch.sources.discovery import find_runs
from ttswatch.sources.local import LocalSource

EVENTS = OPENING + b"".join(scalar(step, "loss", 1.5) + scalar(step, "epoch", step // 10) for step in (5, 9, 15))
VALIDATION = "Validation Step 200, Total Loss: 4.7500, Mel Loss: 1.8750\n"


def state(step):
    return json.dumps({"best_metric": None, "log_history": [{"step": step, "loss": 1.5}], "max_steps": 90})


# The trainer, the run folder's files with its log first, and the step of the checkpoint among them.
FOLDERS = [
    (
        "paddlespeech",
        {"worker_0.log": LOGS["paddlespeech"], "worker_1.log": "", "checkpoints/snapshot_iter_2.pdz": ""},
        2,
    ),
    (
        "vits",
        {"train.log": LOGS["vits"], "G_0.pth": "", "D_0.pth": "", "G_2333333.pth": "", f"eval/{NAME}": OPENING},
        0,
    ),
    ("styletts2", {"train.log": LOGS["styletts2"], "epoch_1st_00000.pth": "", f"tensorboard/{NAME}": EVENTS}, 30),
    ("espnet", {"train.log": LOGS["espnet"], "1epoch.pth": "", f"tensorboard/valid/{NAME}": EVENTS}, 15),
    ("parallelwavegan", {"train.log": LOGS["parallelwavegan"], "checkpoint-200steps.pkl": ""}, 200),
    (
        "fastspeech2",
        {"train/log.txt": LOGS["fastspeech2"], "val/log.txt": VALIDATION, "../../ckpt/one/100.pth.tar": ""},
        100,
    ),
    ("csv", {"metrics.csv": LOGS["csv"], "checkpoints/epoch=0-step=22.ckpt": ""}, 10),
    ("huggingface", {"checkpoint-10/trainer_state.json": state(10)}, 10),
    ("tensorboard", {NAME: EVENTS, "checkpoints/epoch=0-step=20.ckpt": ""}, 9),
]


def write(folder, files):
    for name, content in files.items():
        path = folder / os.path.normpath(folder / name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(as_bytes(content))


def look(path):
    return Monitor(LocalSource(str(path))).report()


@pytest.mark.parametrize(("trainer", "files", "step"), FOLDERS, ids=[each[0] for each in FOLDERS])
def test_a_folder_of_runs_a_run_folder_and_a_file_all_work(tmp_path, trainer, files, step):
    for name in ("one", "two"):
        write(tmp_path / "log" / name, files)
    assert [run.name for run in find_runs(tmp_path)] == ["one", "two"]
    assert report(look(tmp_path))["trainer"] == trainer
    for path in (tmp_path / "log/one", tmp_path / "log/one" / next(iter(files))):
        result = report(look(path))
        assert result["trainer"] == trainer
        assert [(each["step"], os.path.lexists(each["path"])) for each in result["checkpoints"]] == [(step, True)]


@pytest.mark.parametrize("name", LOGS)
def test_a_console_capture_is_found_in_its_folder(tmp_path, name):
    write(tmp_path, {"slurm-7.out": LOGS[name], "requirements.txt": "numpy==2.0\n", "metadata.csv": "a.wav|Hello.\n"})
    assert report(look(tmp_path))["trainer"] == name


@pytest.mark.parametrize("given", ["", "train/log.txt", "val/log.txt"])
def test_fastspeech2s_two_files_are_one_run(tmp_path, given):
    write(tmp_path, {"train/log.txt": LOGS["fastspeech2"], "val/log.txt": VALIDATION})
    snapshot = look(tmp_path / given)
    assert (report(snapshot)["records"]["train"], points(snapshot, "Mel Loss", "eval")) == (2, [(200, 1.875)])


def test_a_capture_with_a_common_name_does_not_hide_the_runs_below_it(tmp_path):
    write(tmp_path, {"train.log": LOGS["hifigan"], "a/train.log": LOGS["vits"], "a/more/b/train.log": LOGS["vits"]})
    assert [run.name for run in find_runs(tmp_path)] == ["a", "b"]


def test_hugging_face_follows_its_newest_state_and_prefers_live_events(tmp_path):
    write(tmp_path, {"checkpoint-9/trainer_state.json": state(9)})
    monitor = Monitor(LocalSource(str(tmp_path)))
    assert monitor.poll().state.run.step == 9
    write(tmp_path, {"checkpoint-10/trainer_state.json": state(10)})
    assert monitor.poll().state.run.step == 10
    write(tmp_path, {f"runs/Jan01/{NAME}": EVENTS})
    result = report(look(tmp_path))
    assert (len(find_runs(tmp_path)), result["trainer"], result["step"], result["eta_seconds"]) == (
        1,
        "huggingface",
        15,
        75,
    )

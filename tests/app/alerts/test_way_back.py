import json
import math
import os
import shutil
import zipfile

import pytest

import coqui_writer as coqui
from support.logs import START, noisy, steps
from support.watching import Watched, read
from ttswatch.output.keep_good import keep_good

SIZE = 2000


class Training(Watched):
    """Saves every 100 steps and keeps `kept` checkpoints, as Coqui does."""

    def __init__(self, folder, kept=2):
        folder.mkdir()
        (folder / "config.json").write_text(json.dumps({"save_step": 100, "save_n_checkpoints": kept}))
        super().__init__(folder, START)
        self.folder, self.kept, self.step = folder, kept, 0

    def train(self, losses, keeping=False):
        for loss in losses:
            self.append(coqui.step(self.step, {"loss": loss}, seconds=self.step * 6))
            if self.step and self.step % 100 == 0:
                self.save(f"checkpoint_{self.step}.pth", coqui.checkpoint(self.step))
                (self.folder / f"checkpoint_{self.step - 100 * self.kept}.pth").unlink(missing_ok=True)
            self.step += 2
            if keeping:
                keep_good(self.snapshot)
        return self

    def save(self, name, line):
        with zipfile.ZipFile(self.folder / name, "w") as archive:
            archive.writestr("weights", str(self.step).ljust(SIZE))
        os.utime(self.folder / name, (self.now - 10, self.now - 10))
        self.append(line)

    @property
    def advice(self):
        return self.wait(0).verdict.alert.advice

    @property
    def held(self):
        return sorted(path.name for path in self.folder.parent.glob("*.good/*/*") if path.suffix != ".json")


@pytest.fixture
def training(tmp_path):
    return Training(tmp_path / "my run")


def free_space(monkeypatch, free):
    usage = shutil.disk_usage(".")._replace(free=free)
    monkeypatch.setattr(shutil, "disk_usage", lambda _: usage)


def test_it_names_the_last_good_checkpoint_its_deletion_and_the_flag(training):
    advice = training.train(noisy(120) + [math.nan] * 40).advice
    assert f"--restore_path '{training.folder}/checkpoint_200.pth'" in advice
    assert "delete it at step 400, in about 8m" in advice
    assert "mixed_precision=False" in advice
    assert "learning-rate schedule reset" in advice


def test_a_checkpoint_between_a_divergence_and_its_nan_is_not_good(training):
    advice = training.train(noisy(90) + noisy(20, 9) + [math.nan] * 3).advice
    assert "checkpoint_100.pth" in advice
    assert "First lower the learning rate" in advice


def test_when_the_good_ones_are_rotated_out_the_best_model_is_left(training):
    training.train(noisy(30))
    training.save("best_model_60.pth", coqui.best_model(60))
    assert "best_model_60.pth" in training.train(noisy(30) + [math.nan] * 120).advice


def test_resuming_from_a_ruined_checkpoint_still_points_to_the_good_one():
    def vits(first, losses):
        return steps(first, loss_mel=[20] * len(losses), loss_kl=losses)

    log = START + vits(0, [1, 1]) + coqui.checkpoint(1) + vits(2, [math.nan] * 2) + coqui.checkpoint(3)
    advice = read(log + coqui.startup(3) + coqui.epoch(0, 9) + vits(4, [math.nan])).verdict.alert.advice
    assert "checkpoint_1.pth" in advice


def test_it_says_when_nothing_is_left(training):
    assert "No checkpoint from before this is left on disk" in training.train(noisy(60) + [math.nan] * 120).advice


def test_without_the_disk_it_says_to_check():
    log = START + steps(loss=[1, 1]) + coqui.checkpoint(1) + steps(2, loss=[math.nan])
    assert "check that it is still on disk" in read(log).verdict.alert.advice


def test_the_last_two_healthy_checkpoints_outlive_the_rotation(training):
    training.train(noisy(170) + [math.nan] * 150, keeping=True)
    assert training.held == ["checkpoint_200.pth", "checkpoint_300.pth"]
    assert "my run.good/step_300/checkpoint_300.pth" in training.advice
    assert (training.folder.with_name("my run.good") / "step_300/config.json").exists()
    assert sorted(path.name for path in training.folder.iterdir()) == [
        "checkpoint_500.pth",
        "checkpoint_600.pth",
        "config.json",
        "trainer_0_log.txt",
    ]


def test_a_numbered_file_is_linked_and_a_reused_name_is_copied(training):
    training.train(noisy(60))
    training.save("best_model.pth", f"\n > BEST MODEL : {coqui.FOLDER}/best_model.pth\n")
    keep_good(training.snapshot)
    links = {path.name: path.stat().st_nlink for path in training.folder.parent.glob("*.good/*/*.pth")}
    assert links == {"checkpoint_100.pth": 2, "best_model.pth": 1}


def test_a_half_written_checkpoint_is_not_kept(training):
    training.train(noisy(60))
    os.truncate(training.folder / "checkpoint_100.pth", SIZE // 2)
    keep_good(training.wait(10))
    assert training.held == []


def test_the_room_for_the_next_two_saves_is_never_taken(training, monkeypatch):
    training.train(noisy(60))
    free_space(monkeypatch, 2 * SIZE)
    assert "need the room" in keep_good(training.snapshot)
    assert training.held == []


def test_room_is_given_back_when_the_disk_fills_but_not_by_a_ruined_run(training, monkeypatch):
    training.train(noisy(60), keeping=True).train(noisy(100))
    free_space(monkeypatch, SIZE)
    keep_good(training.train([math.nan]).snapshot)
    assert training.held == ["checkpoint_100.pth"]
    keep_good(training.train(noisy(3)).snapshot)
    assert training.held == []


def test_a_held_folder_that_the_user_has_put_to_use_is_left_alone(training):
    training.train(noisy(60), keeping=True)
    (training.folder.with_name("my run.good") / "step_100/notes.txt").write_text("mine")
    training.train(noisy(200), keeping=True)
    assert training.held == ["checkpoint_100.pth", "checkpoint_400.pth", "checkpoint_500.pth", "notes.txt"]

import math
import random

import pytest

from support.event_files import NAME, OPENING, audio, scalar, tensor
from support.watching import Watched, assert_any_chunking_gives_the_same, points, read, report
from ttslog.tags import sort_tag
from ttslog.tfrecords import RecordReader, masked_checksum
from ttswatch.monitor.monitor import Monitor
from ttswatch.sources.local import LocalSource


def curve(steps, tag="train/loss"):
    return b"".join(scalar(step, tag, 100 - step) for step in steps)


def test_the_checksum_is_crc32c_masked():
    crc = 0xE3069283  # the published check value
    assert int.from_bytes(masked_checksum(b"123456789"), "little") == ((crc >> 15 | crc << 17) + 0xA282EAD8) % 2**32


@pytest.mark.parametrize(
    ("tag", "expected"),
    [
        ("train/loss", ("train", "loss")),
        ("validation.loss", ("eval", "loss")),
        ("loss/val_epoch", ("eval", "loss")),
        ("loss/train_epoch", ("train", "loss_epoch")),
        ("sub_loss/train_dur_loss", ("train", "sub_loss/dur_loss")),
        ("EvalStats/avg_loss", ("eval", "loss")),
        ("interval_loss", (None, "interval_loss")),
    ],
)
def test_a_tag_says_its_split(tag, expected):
    assert sort_tag(tag) == expected


def test_scalars_of_a_step_are_one_record_whatever_their_kind():
    data = OPENING + scalar(0, "loss", 0) + tensor(0, "lr", 0.1) + tensor(0, "bins", 5, b"histograms") + audio(0, 500)
    snapshot = read(data + scalar(4, "loss", 1.5) + tensor(4, "lr", 0.2) + scalar(4, "val_loss", 2.5), NAME)
    assert report(snapshot)["records"] == {"train": 2, "eval": 1}
    assert list(report(snapshot)["metrics"]["train"]) == ["loss", "lr", "derived_step_time"]
    assert (points(snapshot, "loss"), points(snapshot, "lr")) == ([(0, 0), (4, 1.5)], [(0, 0.1), (4, 0.2)])


@pytest.mark.parametrize("padding", [0, 200], ids=["cut", "zeros from a network disk"])
def test_a_half_written_tail_waits(padding):
    whole, last = OPENING + curve([1]), scalar(2, "train/loss", 1.2345)
    for length in range(len(last)):
        batch = RecordReader().read(whole + last[:length] + bytes(padding))
        assert ([each[1] for each in batch.scalars], batch.length, batch.damaged) == ([1], len(whole), False)


def test_a_long_record_is_stepped_over_from_its_header_alone():
    sound = audio(1, 3 << 20)
    assert RecordReader().read(OPENING + sound[:12]).length == len(OPENING + sound)
    assert points(read(OPENING + curve([1]) + sound + curve([2]), NAME), "loss") == [(1, 99), (2, 98)]


def test_damage_is_reported_and_what_came_before_is_kept():
    snapshot = read(OPENING + curve([1, 2]) + b"not a record at all" + curve([3]), NAME)
    assert points(snapshot, "loss") == [(1, 99), (2, 98)]
    assert "is damaged from byte" in snapshot.state.seen.problem


def test_a_tag_that_counts_epochs_is_no_relaunch():
    data = b"".join(
        curve(range(20 * n + 1, 20 * n + 21)) + curve([n], "mean") + curve([n], "eval/loss") for n in range(3)
    )
    snapshot = read(OPENING + data, NAME)
    assert report(snapshot)["launches"] == 1
    assert points(snapshot, "loss", "eval") == points(snapshot, "mean") == [(20, 100), (40, 99), (60, 98)]


def test_files_follow_each_other_and_the_eval_folder_is_evaluation(tmp_path):
    watched = Watched(tmp_path / "train", OPENING + curve([1, 2, 3], "loss"), NAME, source=tmp_path)
    (tmp_path / "train" / "events.out.tfevents.1700000900.host").write_bytes(OPENING + curve([3, 4], "loss"))
    assert report(watched.wait(1))["launches"] == 2
    (tmp_path / "eval").mkdir()
    (tmp_path / "eval" / NAME).write_bytes(OPENING + curve([4], "loss"))
    snapshot = Monitor(LocalSource(str(tmp_path))).report()
    assert snapshot.state.run.headline("train").history()[0].tolist() == [1, 2, 3, 4]
    assert points(snapshot, "loss", "eval") == [(4, 96)]


@pytest.mark.parametrize(("folder", "run"), [("voice/eval", "voice"), ("runs/test", "test")])
def test_an_eval_folder_on_its_own_is_the_training(tmp_path, folder, run):
    snapshot = Watched(tmp_path / folder, OPENING + curve([1], "loss"), NAME, source=tmp_path).snapshot
    assert (snapshot.name, points(snapshot, "loss")) == (run, [(1, 99)])


def test_a_writer_that_flushes_every_two_minutes_has_not_stalled(tmp_path):
    watched = Watched(tmp_path, OPENING + curve([1, 2]), NAME)
    watched.append(curve([3, 4]))
    assert report(watched.wait(130))["status"] == "running"
    assert report(watched.wait(900))["status"] == "silent"


@pytest.mark.parametrize("seed", range(3))
def test_any_chunking_gives_the_same(seed):
    steps = b"".join(
        curve([n]) + curve([n // 4], "epoch") + curve([n], "lr") + curve([n], "val_loss") for n in range(12)
    )
    assert_any_chunking_gives_the_same(OPENING + steps + audio(3, 70_000) + steps, seed, NAME, cuts=400)


@pytest.mark.trainer
def test_a_real_summary_writer_followed_live_reads_as_in_tensorboard(tmp_path):
    import torch
    from tensorboard.backend.event_processing.event_file_loader import EventFileLoader
    from tensorboard.util.tensor_util import make_ndarray
    from torch.utils.tensorboard import SummaryWriter

    chance = random.Random(0)
    writers = {"train": SummaryWriter(tmp_path), "eval": SummaryWriter(tmp_path / "eval")}
    monitor = Monitor(LocalSource(str(tmp_path)))
    for step in range(120):
        writers["train"].add_scalar("loss", math.nan if step == 110 else chance.gauss(0, 1), step)
        writers["train"].add_scalar("lr", chance.random(), step, new_style=True)
        writers["train"].add_scalar("exact", chance.random(), step, new_style=True, double_precision=True)
        if step % 30 == 0:
            writers["train"].add_audio("sample", torch.zeros(400_000), step)
            writers["train"].add_histogram("weights", torch.arange(9.0), step)
            writers["train"].add_text("note", "words", step)
            writers["eval"].add_scalar("loss", chance.random(), step)
        for writer in writers.values():
            writer.flush()
        snapshot = monitor.poll()
        assert (snapshot.state.run.step, snapshot.health == "critical") == (step, step == 110)
    for split, writer in writers.items():
        writer.close()
        [file] = (tmp_path / ("eval" if split == "eval" else "")).glob("events.*")
        theirs = {}
        for event in EventFileLoader(str(file)).Load():
            for value in event.summary.value:
                if value.tag in theirs or value.metadata.plugin_data.plugin_name == "scalars":
                    theirs.setdefault(value.tag, []).append((event.step, make_ndarray(value.tensor).item()))
        ours = {name: points(snapshot, name, split) for name in snapshot.state.run.metrics[split]}
        ours.pop("derived_step_time", None)
        assert theirs and repr(ours) == repr(theirs)


def test_a_length_that_no_message_can_have_is_damage():
    length = bytes([255] * 8)
    batch = RecordReader().read(scalar(1, "loss", 2.0) + length + masked_checksum(length) + b"rest")
    assert (len(batch.scalars), batch.damaged) == (1, True)

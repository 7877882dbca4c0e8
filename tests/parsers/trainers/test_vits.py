import pytest

from support.trainer_logs import LOGS, vits_config, vits_lines
from support.watching import alerts_of, points, read, report
from ttswatch.output.summary import summary

HEADING = "Train Epoch: 1 [0%]"


def rvc(step, mel, kl=1.5):
    return (
        HEADING,
        f"[{step}, 0.0001]",
        f"loss_disc=3.500, loss_gen=2.500, loss_fm=8.000,loss_mel={mel:.3f}, loss_kl={kl:.3f}",
    )


@pytest.mark.parametrize(
    ("keys", "count", "model", "names"),
    [
        ({"text_cleaners": []}, 6, "VITS", "disc gen fm mel dur kl"),
        ({"semantic_frame_rate": "25hz"}, 6, "GPT-SoVITS", "disc gen fm mel kl_ssl kl"),
        ({"semantic_frame_rate": "25hz"}, 1, "GPT-SoVITS", "cfm"),
        ({"ssl_dim": 256}, 5, "so-vits-svc", "disc gen fm mel kl"),
        ({"spk2id": {}}, 6, "Bert-VITS2", "disc gen fm mel dur kl"),
        ({}, 6, None, "disc gen 3 mel 5 6"),
        ({"text_cleaners": []}, 3, "VITS", "1 2 3"),
    ],
)
def test_only_the_config_names_the_numbers(keys, count, model, names):
    numbers = [place + 0.5 for place in range(count)]
    result = report(read(vits_lines(vits_config(**keys), HEADING, [*numbers, 7, 0.001])))
    expected = {f"loss_{name}": number for name, number in zip(names.split(), numbers, strict=True)} | {"lr": 0.001}
    assert {name: each["last"] for name, each in result["metrics"]["train"].items()} == expected
    assert (result["model"], result["step"]) == (model, 7)


def test_lists_that_follow_the_first_are_not_records():
    assert report(read(vits_lines(HEADING, "[1.5, 5, 0.1]", "[0.5, 9, 0.2]")))["records"]["train"] == 1


@pytest.mark.parametrize(
    "line",
    [
        "Losses: [2.5, 2.0, 9.5, 20.5, 1.0], step: 400, lr: 0.0001, reference_loss: 35.5",
        "损失\uff1a[2.5, 2.0, 9.5, 20.5, 1.0]\uff0c步数\uff1a400\uff0c学习率\uff1a0.0001",
    ],
)
def test_so_vits_svc_names_its_step(line):
    assert points(read(vits_lines(line)), "loss_mel") == [(400, 20.5)]


def test_step_time_comes_from_the_timestamps():
    assert points(read(LOGS["vits"]), "derived_step_time") == [(200, 300 / 200)]


def test_a_value_at_rvcs_cap_is_left_out_and_noted():
    snapshot = read(vits_lines(*rvc(0, 30, kl=9), *rvc(200, 75), *rvc(400, 20)))
    assert points(snapshot, "loss_mel") == [(0, 30), (400, 20)]
    assert points(snapshot, "loss_kl") == [(200, 1.5), (400, 1.5)]
    assert "2 capped values left out" in summary(snapshot)
    assert (report(snapshot)["model"], snapshot.alerts) == ("RVC", [])


@pytest.mark.parametrize(
    ("mels", "found"),
    [
        ([75] * 4 + [20], []),
        ([20, 75, 75], []),
        ([20, 75, 75, 75], [(1, 3, True)]),
        ([20, 75, 75, 75, 21], [(1, 3, False)]),
    ],
)
def test_a_loss_that_rises_to_rvcs_cap_and_stays_there_has_diverged(mels, found):
    snapshot = read(vits_lines(*(line for step, mel in enumerate(mels) for line in rvc(step, mel))))
    assert [(each.step, each.raised_step, each.active) for each in alerts_of(snapshot, "divergence")] == found


def test_rvc_counts_to_total_epoch_and_its_latest_checkpoint_has_no_step_in_its_name():
    saved = "Saving model and optimizer state at epoch 1 to logs/v/G_2333333.pth"
    result = report(read(vits_lines(vits_config(if_f0=1, total_epoch=1), *rvc(200, 20), saved, "====> Epoch: 1 [x]")))
    assert (result["status"], result["epoch"], result["checkpoints"][0]["step"]) == ("finished", 1, 200)


def test_config_dumps_with_no_step_between_them_are_failed_starts():
    start = vits_config(), "/work is not a git repository, therefore hash value comparison will be ignored."
    assert report(read(vits_lines(*start)))["launches"] == 1
    [alert] = alerts_of(read(vits_lines(*start * 5)), "failed-start")
    assert "4 starts" in alert.message


def test_a_bare_nan_rings():
    assert report(read(vits_lines(HEADING, "[nan, nan, 1.5, 0, 0.0002]")))["health"] == "critical"

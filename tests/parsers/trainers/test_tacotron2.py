import pytest

from support.watching import alerts_of, assert_any_chunking_gives_the_same, points, read, report

BANNER = "FP16 Run: False\nDynamic Loss Scaling: True\nDistributed Run: False\n"
NVIDIA = (
    BANNER
    + """Epoch: 0
Train loss 0 47.912345 Grad Norm 14.250000 3.10s/it
Train loss 1 30.500000 Grad Norm 21.000000 2.00s/it
Validation loss 1: 12.250000  
Saving model and optimizer state at iteration 1 to out dir/checkpoint_1
Epoch: 1
Train loss 2 9.125000 Grad Norm 6.500000 2.00s/it
"""  # noqa: W291 - as the trainer prints it
)


def colab(epochs, of, steps=10):
    text = BANNER + f"Warm starting model from checkpoint 'base'\n  0%|          | 0/{of} [00:00<?, ?it/s]\n"
    for epoch in range(epochs):
        text += (
            f"\nStarting Epoch: {epoch} Iteration: {epoch * steps}\n  0%|          | 0/{steps} [00:00<?, ?it/s]\n"
            f"Epoch: {epoch} Validation loss {(epoch + 1) * steps}: {0.5 - epoch / 100:9f}  Time: 2.0m LR: 0.000300\n"
        )
    return text


def test_the_first_number_is_the_step_and_not_the_loss():
    snapshot = read(NVIDIA)
    assert points(snapshot, "loss") == [(0, 47.912345), (1, 30.5), (2, 9.125)]
    assert points(snapshot, "step_time")[0] == (0, 3.1)
    assert points(snapshot, "loss", "eval") == [(1, 12.25)]
    assert report(snapshot)["checkpoints"] == [
        {"step": 1, "path": "out dir/checkpoint_1", "best": False, "exists": None}
    ]
    assert report(snapshot)["epoch"] == 1


def test_a_resume_is_a_second_launch():
    again = "Loaded checkpoint 'checkpoint_1' from iteration 1\nTrain loss 2 8.000000 Grad Norm 6.000000 2.00s/it\n"
    snapshot = read(NVIDIA + BANNER + again)
    assert report(snapshot)["launches"] == 2
    assert snapshot.state.run.headline("train").history()[1].tolist() == [47.912345, 30.5, 8.0]


def test_colab_has_only_evaluations_and_takes_its_length_from_the_bar():
    result = report(read(colab(3, of=10)))
    assert (result["step"], result["records"], result["status"]) == (30, {"train": 0, "eval": 3}, "running")
    assert result["metrics"]["eval"]["lr"]["last"] == 0.0003
    assert result["eta_seconds"] == 7 * 120


def test_colab_finishes_with_its_last_epoch():
    assert report(read(colab(3, of=3)))["status"] == "finished"


def test_epochs_without_batches_are_no_progress():
    [alert] = alerts_of(read(colab(4, of=10, steps=0)), "no-progress")
    assert "batch size" in alert.advice


def test_skipped_updates_with_a_vanishing_scale_are_an_amp_collapse():
    def overflows(count):
        line = "Gradient overflow.  Skipping step, loss scaler 0 reducing loss scale to {}\n"
        return "".join(line.format(2.0 ** (15 - each)) for each in range(count))

    assert not alerts_of(read(NVIDIA + overflows(6)), "amp-collapse")
    assert report(read(NVIDIA + overflows(30)))["health"] == "critical"


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("log", [NVIDIA, colab(5, of=5)], ids=["nvidia", "colab"])
def test_any_chunking_gives_the_same(log, seed):
    assert_any_chunking_gives_the_same(log, seed)

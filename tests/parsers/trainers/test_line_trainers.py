import re

import pytest

from support.trainer_logs import LOGS, bar, paddle_step, styletts_step
from support.watching import points, read, report
from ttslog.events import Topic
from ttslog.roles import Role


def test_paddlespeechs_step_time_is_without_the_wait_for_data():
    run = read(LOGS["paddlespeech"]).state.run
    assert (run.first(Role.STEP_TIME).last, run.first(Role.LOADER_TIME).last) == (0.75, 0.25)
    assert run.model.name == "FastSpeech2"


def test_paddlespeech_finishes_at_its_last_step_and_still_evaluates():
    result = report(read(paddle_step(6, 1.0) + "Evaluate: loss: 2.000000\n"))
    assert (result["status"], result["launches"], result["records"]) == ("finished", 1, {"train": 1, "eval": 1})


def test_a_paddlespeech_vocoder_is_judged_by_its_spectrogram_loss():
    line = (
        " iter: 9/None, Rank: 0, spectral_convergence_loss: 0.500000, generator_loss: 2.000000, real_loss: 0.250000,\n"
    )
    result = report(read(line))
    assert (result["model"], result["headline"]) == ("Parallel WaveGAN", "spectral_convergence_loss")


def test_a_line_that_two_handlers_print_is_one_record():
    result = report(read(2 * paddle_step(1, 3.0) + 2 * paddle_step(2, 2.0)))
    assert (result["launches"], result["records"]["train"]) == (1, 2)


def test_styletts2s_epochs_are_shorter_than_printed_on_several_gpus():
    log = "".join(styletts_step(epoch, index, 0.5, batches=44) for epoch in (1, 2) for index in (10, 20))
    assert [step for step, _ in points(read(log), "Mel Loss")] == [10, 20, 32, 42]


def test_styletts2s_second_stage_pairs_validation_with_its_own_names():
    snapshot = read(
        "Epoch [2/2], Step [10/10], Loss: 0.50000, Disc Loss: 3.00000, Dur Loss: 1.00000\n"
        "Validation loss: 0.625, Dur loss: 1.250, F0 loss: 2.000\n"
    )
    assert list(report(snapshot)["metrics"]["eval"]) == ["Loss", "Dur Loss", "F0 Loss"]
    assert report(snapshot)["status"] == "finished"


def test_a_console_with_no_timestamps_still_gives_the_time_left():
    styletts2 = "Epoch [1/2], Step [10/30], Mel Loss: 0.50000\nTime elasped: 20.0\n"
    assert report(read(styletts2))["eta_seconds"] == pytest.approx(50 * 2)
    assert report(read(LOGS["fastspeech2"] + bar("Training: ", 200, 900)))["eta_seconds"] == 700 * 0.5


def test_a_last_line_with_all_its_decimals_needs_no_line_break():
    assert points(read(LOGS["fastspeech2"].rstrip()), "Mel PostNet Loss")[-1] == (200, 1.625)


def test_kantts_notes_that_its_first_mean_is_partial():
    snapshot = read(
        "log_interval_steps = 10\ntrain_max_steps = 90\nSuccessfully resumed from a/checkpoint_50.pth.\n"
        "(Steps: 50) train/TotalLoss = 0.0400.\nKanTtsSAMBERT learning rate: 0.000082\n"
    )
    assert [note.numbers for note in snapshot.state.run.main.notes[Topic.PARTIAL_MEAN]] == [(50,)]
    assert snapshot.state.run.headline("train").samples(0, 1).tolist() == [False]
    assert points(snapshot, "lr") == [(50, 0.000082)]


def test_applios_running_minimum_is_not_judged_as_a_loss():
    snapshot = read(LOGS["applio"])
    assert snapshot.state.run.metrics["train"]["lowest_value"].role is Role.OTHER
    assert points(snapshot, "derived_step_time") == [(20, 2), (40, 1)]


@pytest.mark.parametrize(
    ("extra", "expected"),
    [
        (
            "main_params\nspk_embedding_table.weight\n",
            "multi-speaker FastSpeech2 snapshot.*3 encoder and 2 decoder.*worker_0",
        ),
        ("", r"\(FastSpeech2 checkpoint, 3 encoder.*train/log.txt"),
    ],
)
def test_a_list_of_checkpoint_keys_is_refused_with_what_it_is(extra, expected):
    keys = [
        f"{part}.encoders.{n}.norm.weight" for part, count in (("encoder", 3), ("decoder", 2)) for n in range(count)
    ]
    keys += [
        f"{part}_predictor.linear.{kind}" for part in ("duration", "pitch", "energy") for kind in ("weight", "bias")
    ]
    listing = extra + "\n".join(keys) + "\n"
    assert re.search(expected, read(listing).state.seen.problem)
    assert report(read(listing + LOGS["hifigan"]))["trainer"] == "hifigan"

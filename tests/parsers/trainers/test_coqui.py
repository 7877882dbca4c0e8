import math
import re
from datetime import timezone

import pytest

import coqui_writer as coqui
from support.logs import KEPT, START, demo, steps, traceback
from support.saving import WAYS_TO_SAVE
from support.watching import assert_any_chunking_gives_the_same, points, read, report

OLD_START = " > Using CUDA:  True\n > Number of GPUs:  1\n" + coqui.epoch(0, 10)
MOZILLA = """ > Using CUDA:  True
 | > sample_rate:22050
 > Epoch 0/5
   | > Step:9/20  GlobalStep:10  PostnetLoss:4.50000  DecoderLoss:3.25000  GradNorm:1.50000  StepTime:0.90  LR:0.000100
   | > EPOCH END -- GlobalStep:21  AvgPostnetLoss:4.00000  EpochTime:19.00

 > Validation
   | > TotalLoss: 7.00000   PostnetLoss: 3.90000 - 3.90000
 | > Training Loss: 4.00000   Validation Loss: 3.75000

 > BEST MODEL (3.75000) : ../voice/best_model.pth.tar
"""


def old_step(index, step, total=9, loss=1.5):
    return (
        f"\n   --> STEP: {index}/{total} -- GLOBAL_STEP: {step}\n     | > loss: {loss:.5f}  ({loss:.5f})\n"
        "     | > current_lr: 0.00010 \n     | > step_time: 0.50000  (0.50000)\n"
        "     | > loader_time: 0.01000  (0.01000)\n"
    )


def coloured(text):
    text = re.sub(r"(?m)^( +--> (?:TIME|EVAL).*| > (?:EPOCH|TRAINING|EVALUATION).*)$", "\x1b[1m\\1\x1b[0m", text)
    return re.sub(r"(avg_\w+:)( \S+ )\(", "\\1\x1b[92m\\2\x1b[0m(", text)


AS_SAVED = WAYS_TO_SAVE | {
    "colour codes": lambda text: coloured(text).encode(),
    "colour codes without ESC": lambda text: coloured(text).replace("\x1b", "").encode(),
    "no line breaks": lambda text: " ".join(text.split()).encode(),
    "no final line break": lambda text: text.rstrip().encode(),
    "warnings inside blocks": lambda text: text.replace(
        "     | > grad", "a.py:1: UserWarning: x -> y\n | > grad"
    ).encode(),
    "a bar inside blocks": lambda text: text.replace(
        "     | > grad", "\r 40%|##  | 4/10 [00:01<00:02]     | > grad"
    ).encode(),
}


@pytest.mark.parametrize("form", AS_SAVED)
@pytest.mark.parametrize("ending", ["", KEPT + traceback("RuntimeError: CUDA out of memory.", ("/me/net.py", 7, "go"))])
def test_a_log_as_people_save_it_reads_like_the_clean_one(form, ending):
    log = demo("diverging.txt") + ending
    assert report(read(AS_SAVED[form](log))) == report(read(log))


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("form", ["colour codes", "CRLF", "UTF-16", "no line breaks"])
def test_any_chunking_gives_the_same_run_and_alerts(form, seed):
    resumed = coqui.startup(restored=10_000) + coqui.epoch(0, 9) + steps(10_001, loss=[-0.4, -0.41])
    log = demo("diverging.txt") + KEPT + traceback("ValueError: bad clip") + resumed
    assert_any_chunking_gives_the_same(AS_SAVED[form](log), seed)


def test_every_cut_of_a_short_log_gives_the_same():
    log = OLD_START + old_step(0, 0) + coqui.evaluation({"loss": 1.25}) + coqui.best_model(10) + MOZILLA
    assert_any_chunking_gives_the_same(log, seed=0, cuts=5 * len(log))


@pytest.mark.parametrize(
    ("printed", "value"),
    [
        ("tensor(109.9516, device='cuda:0')  (tensor(127.9866, device='cuda:0'))", 109.9516),
        ("tensor(3.2432e+09)  (tensor(5.))", 3.2432e9),
        ("tensor(5.)  (tensor(5.))", 5),
        ("0  (tensor(3.5))", 0),
        ("-0.51634  (-0.53295)", -0.51634),
        ("-inf  (nan)", -math.inf),
    ],
)
def test_a_value_is_the_steps_own_and_never_its_mean(printed, value):
    assert points(read(START + steps(grad_norm=[printed])), "grad_norm") == [(0, value)]


def test_a_half_written_number_is_not_a_value():
    log = START + steps(loss=[1.0]) + steps(1, loss=["1.5e-05"])
    assert points(read(log[: log.rindex("e-05")]), "loss") == [(0, 1.0)]


def test_a_block_without_a_loss_is_still_a_record():
    result = report(read(START + steps(loss=[None, 2.0], current_lr=[1e-7, 2e-7])))
    assert (result["records"]["train"], result["metrics"]["train"]["loss"]["count"]) == (2, 1)


def test_settings_printed_after_a_block_are_not_metrics():
    after = " | > Number of instances : 206\n | > sample_rate: 22050\n"
    assert "sample_rate" not in report(read(OLD_START + old_step(0, 0) + after))["metrics"]["train"]


def test_mozillas_one_line_steps():
    snapshot = read(MOZILLA)
    assert points(snapshot, "PostnetLoss") == [(10, 4.5)]
    assert points(snapshot, "PostnetLoss", "eval") == [(21, 3.75)]
    assert report(snapshot)["headline"] == "PostnetLoss"


@pytest.mark.parametrize(
    ("names", "model", "headline"),
    [
        (["loss_disc", "loss_0", "loss_kl", "loss_mel", "loss_1"], "VITS", "loss_mel"),
        (["loss_text_ce", "loss_mel_ce", "loss"], "XTTS", "loss_mel_ce"),
        (["loss", "log_mle"], "Glow-TTS", "loss"),
        (["G_l1_spec_loss", "G_loss", "D_loss"], "HiFi-GAN", "G_l1_spec_loss"),
    ],
)
def test_the_model_and_its_headline_come_from_the_metrics(names, model, headline):
    result = report(read(START + steps(**{name: [1.0] for name in names})))
    assert (result["model"], result["headline"]) == (model, headline)


def test_evaluations_stand_at_their_true_step_though_the_printed_length_is_one_short():
    log = OLD_START + old_step(5, 5) + coqui.evaluation({"loss": 1.0}) + coqui.best_model(10)
    log += coqui.epoch(1, 10) + coqui.evaluation({"loss": 2.0}) + coqui.epoch(2, 10) + old_step(5, 25)
    assert points(read(log + coqui.evaluation({"loss": 3.0})), "loss", "eval") == [(10, 1.0), (20, 2.0), (30, 3.0)]


def test_eval_batches_are_not_training_and_are_averaged_only_without_a_summary():
    batches = "\n > EVALUATION \n" + "".join(f"\n   --> STEP: {i}\n     | > loss: {i + 1}.0  (9.0)\n" for i in range(3))
    log = OLD_START + old_step(0, 0) + batches + old_step(5, 5) + batches + coqui.evaluation({"loss": 7.0})[16:]
    snapshot = read(log)
    assert points(snapshot, "loss", "eval") == [(0, 2.0), (9, 7.0)]
    assert report(snapshot)["records"]["train"] == 2


def test_training_averages_under_the_eval_heading_are_not_an_evaluation():
    summary = "\n  --> EVAL PERFORMANCE\n     | > avg_loss: 1.0 (+0.0)\n     | > avg_step_time: 0.5 (+0.0)\n"
    assert report(read(OLD_START + old_step(0, 0) + summary))["records"]["eval"] == 0


def test_two_trainers_writing_everything_twice_count_once():
    parts = [coqui.startup(), coqui.epoch(0, 9), old_step(0, 0), old_step(5, 5), coqui.evaluation({"loss": 1.0})]
    result = report(read("".join(part * 2 for part in parts)))
    assert (result["launches"], result["records"]) == (1, {"train": 2, "eval": 1})


def test_loader_workers_printing_the_header_are_no_launch():
    assert report(read(START + coqui.startup() * 2 + steps(loss=[1.0])))["launches"] == 1


@pytest.mark.parametrize(
    ("log", "status"),
    [
        (START + steps(loss=[1.0]), "running"),
        (START + steps(loss=[1.0]) + KEPT, "crashed"),
        (START + steps(loss=[1.0]) + " ! Run is removed from /runs/a\n", "crashed"),
        (START + steps(loss=[1.0]) + " > Keyboard interrupt detected.\n" + coqui.checkpoint(3) + KEPT, "stopped"),
        (OLD_START + old_step(0, 0) + KEPT, "stopped"),
        (OLD_START + old_step(0, 0) + KEPT + traceback("OSError: x"), "crashed"),
        (coqui.epoch(9, 10) + old_step(0, 90) + coqui.evaluation({"loss": 1.0}), "finished"),
        (coqui.epoch(9, 10) + old_step(0, 90) + coqui.evaluation({"loss": 1.0}) + traceback("OSError: x"), "finished"),
        (coqui.epoch(8, 10) + old_step(0, 80) + coqui.evaluation({"loss": 1.0}), "running"),
    ],
)
def test_every_way_of_ending(log, status):
    assert report(read(log))["status"] == status


@pytest.mark.parametrize(("epoch", "status"), [(6, "running"), (7, "finished")])
def test_from_version_0_3_the_total_is_the_last_epochs_number(epoch, status):
    block = coqui.step(50 * epoch, {"current_lr": "0.001  (0.001)", "loss": 1.0}, "0/49")
    snapshot = read(coqui.epoch(epoch, 7) + block + coqui.evaluation({"loss": 1.0}))
    assert report(snapshot)["status"] == status
    assert points(snapshot, "loss", "eval") == [(50 * epoch + 50, 1.0)]


@pytest.mark.parametrize("value", [1e38, -1.7e308, 5e-324])
def test_a_value_that_is_written_out_in_full_is_read_whatever_its_length(value):
    assert points(read(START + steps(loss=[f"{value:.330f}"[:400].rstrip("0") + "0"])), "loss") == [(0, value)]


def test_names_that_differ_only_late_stay_apart():
    names = [f"loss_{'x' * length}{digit}" for length in range(20) for digit in range(3)]
    snapshot = read(START + steps(**{name: [index] for index, name in enumerate(names)}))
    assert {name: each["last"] for name, each in report(snapshot)["metrics"]["train"].items()} == {
        name: index for index, name in enumerate(names)
    }


@pytest.mark.parametrize("length", range(1, 60, 7))
def test_a_cut_head_loses_only_its_own_block(length):
    log = steps(loss=[3, 2, 1], step_time=[1, 1, 1])
    assert points(read(log[length + 6 :]), "loss") == [(1, 2), (2, 1)]


def test_a_timestamp_that_is_no_time_costs_only_itself():
    seconds = range(1, 10**9, 10**6 + 7)
    log = START + coqui.step(0, {"loss": 1}).replace("-03-", "-13-")
    log += "".join(coqui.step(each, {"loss": 1}, seconds=each) for each in seconds)
    bad, *times = read(log).state.run.main.tables["train"].times
    start = coqui.START.replace(tzinfo=timezone.utc).timestamp()
    assert (math.isnan(bad), times) == (True, [start + each for each in seconds])

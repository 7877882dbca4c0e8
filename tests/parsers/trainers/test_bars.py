import json

from support.trainer_logs import LOGS, bar, hf_line, hf_wipe
from support.watching import points, read, report
from ttswatch.output.summary import summary

BANNER = "GPU available: True (cuda), used: True\n"
STOPPED = "`Trainer.fit` stopped: `max_epochs=2` reached.\n"


def test_the_rate_is_read_either_way_up():
    assert points(read(LOGS["lightning"]), "derived_step_time") == [(1, 0.5), (2, 0.5), (3, 4)]


def test_validation_batches_on_an_old_bar_are_not_steps():
    def epoch(number):
        drawn = [bar(f"Epoch {number}: ", count, 4, f", loss={9 - number - count / 4}, v_num=0") for count in (1, 2)]
        rest = [drawn[-1].replace("2/4", f"{count}/4") for count in (3, 4)]
        return "".join([*drawn, bar("Validation: ", 0, 2), *rest])

    assert points(read(BANNER + epoch(0) + epoch(1)), "loss") == [(1, 8.75), (2, 8.5), (3, 7.75), (4, 7.5)]


def test_the_checkpoint_line_gives_the_exact_value_once():
    line = "Epoch 1, global step 6: 'val_loss' reached 2.71828 (best 2.71828), saving model to 'a/b.ckpt' as top 3\n"
    snapshot = read(LOGS["lightning"] + bar("Epoch 1: ", 2, 2, ", v_num=0, loss=3.0, val_loss=2.720") + line)
    assert points(snapshot, "loss", "eval") == [(2, 3.125), (4, 2.71828)]
    assert report(snapshot)["checkpoints"] == [{"step": 4, "path": "a/b.ckpt", "best": True, "exists": None}]


def test_the_last_drawing_after_the_end_is_no_new_launch():
    last = bar("Epoch 1: ", 2, 2, ", v_num=0, loss=3.0")
    result = report(read(LOGS["lightning"] + last + STOPPED + last + "\n"))
    assert (result["status"], result["launches"], result["records"]["train"]) == ("finished", 1, 4)


def test_pipers_options_say_how_long_is_left():
    result = report(read("DEBUG:piper_train:Namespace(seed=1, max_epochs=4, x=2)\n" + BANNER + bar("Epoch 1: ", 5, 10)))
    assert (result["trainer"], result["step"], result["eta_seconds"]) == ("piper", 15, 25 * 0.5)


def test_old_lightnings_smoothed_loss_is_a_sample_once_per_window():
    def samples(postfix):
        log = BANNER + "".join(bar("Epoch 0: ", count, 90, postfix) for count in range(1, 50))
        series = read(log).state.run.headline("train")
        return [*series.steps[:25][series.samples(0, 25)], *series.steps[25:][series.samples(25, 49)]]

    assert samples(", loss=1.5, v_num=0") == [1, 20, 40]
    assert samples(", v_num=0, loss=1.5") == list(range(1, 50))


def test_lightnings_rich_bar():
    line = "Epoch 1/3  ━━━╺━━ 6/10 0:00:03 • 0:00:02 2.00it/s v_num: 1.000 loss/train_step: 0.245 loss/val_epoch: 0.5\n"
    snapshot = read(BANNER + line)
    assert (points(snapshot, "loss"), points(snapshot, "loss", "eval")) == ([(16, 0.245)], [(16, 0.5)])
    assert report(snapshot)["eta_seconds"] == 24 * 0.5


def test_hugging_face_lines_that_a_pipe_held_back_keep_their_steps():
    late = hf_line(0.9, 0.1) + hf_line(0.8, 0.2) + hf_line(0.7, 0.3)
    log = hf_wipe(10) + hf_wipe(20) + hf_wipe(30) + bar("", 37, 100) + late
    assert points(read(log), "loss") == [(10, 0.9), (20, 0.8), (30, 0.7)]


def test_hugging_face_lines_with_no_bar_are_numbered_and_say_so():
    snapshot = read("{'loss': '0.5', 'epoch': '0.1'}\n{'loss': '1e-05', 'epoch': '0.2'}\n{'train_runtime': '9.5'}\n")
    assert points(snapshot, "loss") == [(1, 0.5), (2, 1e-5)]
    assert "records are numbered" in summary(snapshot)
    assert report(snapshot)["status"] == "finished"


def test_hugging_faces_notebook_table():
    page = (
        "<div><progress value='25' max='40'></progress>\n [25/40 00:50 < 00:30, 0.50 it/s, Epoch 2.50/4]\n</div>"
        "<table><tr>\n <th>Epoch</th>\n <th>Training Loss</th>\n <th>Validation Loss</th></tr>"
        "<tr><td>1</td><td>No log</td><td>0.750000</td></tr>"
        "<tr><td>2</td><td>0.500000</td><td>0.625000</td></tr></table>"
    )
    output = {"output_type": "display_data", "data": {"text/html": [page], "text/plain": ["<HTML object>"]}}
    snapshot = read(json.dumps({"cells": [{"outputs": [output]}]}))
    assert (points(snapshot, "loss"), points(snapshot, "loss", "eval")) == ([(20, 0.5)], [(10, 0.75), (20, 0.625)])
    assert report(snapshot)["eta_seconds"] == 20 * 2


def test_trainer_state():
    history = [
        {"step": 5, "loss": 1.5, "epoch": 0.5},
        {"step": 5, "eval_loss": 1.75},
        {"step": 10, "loss": float("nan")},
    ]
    state = {"best_metric": 1.75, "best_model_checkpoint": "out/checkpoint-5", "log_history": history, "max_steps": 20}
    result = report(read(json.dumps(state)))
    assert (result["step"], result["records"], result["health"]) == (10, {"train": 2, "eval": 1}, "critical")
    assert result["checkpoints"] == [{"step": 5, "path": "out/checkpoint-5", "best": True, "exists": None}]
    assert report(read(json.dumps(dict(reversed(state.items()))))) == result
    assert "not a whole trainer_state.json" in read(json.dumps(state)[:-9]).state.seen.problem

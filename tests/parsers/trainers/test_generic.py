import pytest

from support.trainer_logs import LOGS, bar
from support.watching import Watched, points, read, report
from ttslog.events import UnreadableError
from ttslog.trainers.pattern import trainer_for_pattern
from ttswatch.monitor.monitor import Monitor
from ttswatch.sources.local import LocalSource

CURVE = [(1000, 2.5), (2000, 1.25)]


@pytest.mark.parametrize(
    "log",
    [
        "step: 1000, loss: 2.5\nstep: 2000, loss: 1.25\n",
        "iter 1000 | loss 2.5 | lr 1e-4\niter 2000 | loss 1.25 | lr 1e-4\n",
        "[INFO] loss=2.5 global_step=1000\n[INFO] loss=1.25 global_step=2000\n",
        "Epoch 1 Step 1000/1000 loss=2.5\nEpoch 1 loss=9.5\n"
        "Epoch 2 Step 500/1000 lr=0.1\nEpoch 2 Step 1000/1000 loss=1.25\n",
        "step 1000 loss=2.5\nstep 2000 loss=1.25\nKept the best model: step 1000, loss=2.5\n",
        "{'step': 1000, 'loss': 2.5}\n{'step': 2000, 'loss': 1.25}\n",
        "step 1000 loss=tensor(2.5, grad_fn=<Mean>)\nstep 2000 loss=tensor(1.25, grad_fn=<Mean>)\n",
        '{"_step": 1000, "train": {"loss": 2.5}}\nnoise\n{"_step": 2000, "train": {"loss": 1.25}, "note": "x"}\n',
        '{"step": 1000, "name": "loss", "value": 2.5}\n{"step": 2000, "name": "loss", "value": 1.25}\n',
        "split,step,metric,value\ntrain,1000,loss,2.5\neval,1000,loss,9\ntrain,2000,loss,1.25\n",
        "step;loss\n1.000;2,5\n2 000;1,25\n",
        '[\n {"step": 1000,\n  "loss": 2.5},\n {"step": "2000", "loss": "1.25"}\n]\n',
        "My run\n\nStep;loss\n1000;2,5\n\n2000;1,25\n",
        'step,loss\n"1,000",2.5\n"2,000","1.25"',
        "\ufeffstep\tloss\n1000\t2.5\n2000\t1.25\n",
    ],
)
def test_the_same_curve_however_it_is_written(log):
    snapshot = read(log + " " * 32 * log.endswith("\n"))
    assert points(snapshot, "loss") == CURVE
    assert report(snapshot)["launches"] == 1


@pytest.mark.parametrize(
    "log",
    [
        "Collecting torch==2.1.0\n  Downloading torch-2.1.0.whl (670.2 MB)\n"
        "   ━━━━ 670.2/670.2 MB 1.5 MB/s eta 0:00:00\n"
        "Requirement already satisfied: more-itertools>=8.1 in /lib (from step 1) (10.1.0)\n",
        "  % Total    % Received % Xferd  Average Speed   Time\n"
        "100  1256  100  1256    0     0   6280      0 --:--:--\n"
        "< HTTP/1.1 200 OK\n< cache-control: max-age=604800, q=0.5\n",
        "Step 1/4 : FROM python:3.11\nStep 2/4 : ENV VERSION=1.5\n ---> Running in 5d2\n",
        bar("Downloading: ", 5, 10, ", size=1.5") + "\n",
        '{"level": "info", "latency": 0.25, "status": 200}\n{"level": "info", "latency": 0.5, "status": 200}\n',
        "file,speaker,duration\na.wav,1,2.5\nb.wav,1,3.5\n",
        "save_step=1000 lr=0.001 loss_weight=1.0\nsome more settings follow\n",
    ],
)
def test_other_programs_logs_yield_no_curves(log):
    result = report(read(log))
    assert (result["trainer"], result["metrics"]) == ("unknown", {"train": {}, "eval": {}})


def test_losses_that_are_named_in_words_stay_apart():
    snapshot = read("Epoch 1: Val Loss: 3.5, Train Loss: 2.5\nEpoch 2: Train Loss: 1.5, Val Loss: 3.0\n")
    assert (points(snapshot, "Loss"), points(snapshot, "Loss", "eval")) == ([(1, 2.5), (2, 1.5)], [(1, 3.5), (2, 3)])


def test_timestamps_and_a_total_give_a_step_time_and_the_time_left():
    snapshot = read("2025-01-01 10:00:00 step 10/100 loss=2.5\n2025-01-01 10:00:20 step 20/100 loss=1.5\n")
    assert (points(snapshot, "derived_step_time"), report(snapshot)["eta_seconds"]) == ([(20, 2)], 160)


def test_a_comma_that_may_be_either_is_named():
    assert "1,250 may have a decimal comma" in read("step\tloss\tlearning_rate\n10\t1,250\t0\n").state.seen.problem


def test_metrics_csv_written_again_with_a_new_column_is_still_one_launch(tmp_path):
    watched = Watched(tmp_path, "epoch,step,train_loss\n0,10,2.5\n0,15,2.0\n", "metrics.csv")
    watched.path.write_text(LOGS["csv"])
    assert report(watched.wait(1))["metrics"] == report(read(LOGS["csv"]))["metrics"]


def test_a_pattern_reads_its_named_groups(tmp_path):
    (tmp_path / "log").write_text(
        "a line that does not match it\n#10 -> 2.5\n#10 -> 9.5 (2.75)\n#20 -> 1.25\n#30 -> 1.1"
    )
    trainer = trainer_for_pattern(r"#(?P<step>\d+) -> (?:\S+ \((?P<val_loss>.+)\)|(?P<loss>\S+))")
    snapshot = Monitor(LocalSource(str(tmp_path / "log")), trainer).report()
    assert (points(snapshot, "loss"), points(snapshot, "loss", "eval")) == ([(10, 2.5), (20, 1.25)], [(10, 2.75)])


@pytest.mark.parametrize(
    ("regex", "cause"), [("(?P<loss>", "not a regular expression"), (r"(?P<step>\d+)", "named group")]
)
def test_a_bad_pattern_is_refused(regex, cause):
    with pytest.raises(UnreadableError, match=cause):
        trainer_for_pattern(regex)


@pytest.mark.parametrize("rows", ["step,loss\n1,2.50\n2,", "step=1 loss=2.50\nstep=2 loss="])
@pytest.mark.parametrize(("last", "kept"), [("1.25", [(2, 1.25)]), ("1.2", []), ("1", [])])
def test_a_last_number_with_no_line_break_counts_if_it_has_all_its_decimals(rows, last, kept):
    assert points(read("an unrelated first line of the file\n" + rows + last), "loss") == [(1, 2.5), *kept]


def test_a_cell_that_a_spreadsheet_spoiled_is_counted_and_a_column_of_words_is_not():
    result = report(read("step,loss,note\n1,2.5,warm\n2,#NUM!,warm\n3,1.5,cold\n"))
    assert (result["records"]["train"], result["skipped"]) == (2, 1)

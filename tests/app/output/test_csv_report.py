import csv
import io
import math

import pytest

import coqui_writer as coqui
from support import event_files, logs
from support.tables import snapshot_of
from support.watching import Watched, points, read, report
from ttswatch.output.csv_report import write_csv


@pytest.fixture
def rows_of(capsys):
    def rows(*snapshots):
        write_csv(snapshots, "-")
        return list(csv.reader(io.StringIO(capsys.readouterr().out)))

    return rows


def test_a_resumed_run_keeps_both_branches_apart_by_launch(rows_of):
    first = coqui.step(0, {"loss": 2}, "0/10", 5) + coqui.step(5, {"loss": -0.5, "grad_norm": math.inf}, "5/10", 5)
    again = coqui.startup() + coqui.epoch(0, 9) + coqui.step(5, {"loss": math.nan}, "5/10", 3600)
    assert rows_of(read(logs.START + first + coqui.evaluation({"loss": 1e-7}) + again)) == [
        ["launch", "step", "time", "split", "metric", "value"],
        ["1", "0", "2026-03-01T09:00:05", "train", "loss", "2.0"],
        ["1", "5", "2026-03-01T09:00:05", "train", "loss", "-0.5"],
        ["1", "5", "2026-03-01T09:00:05", "train", "grad_norm", "inf"],
        ["2", "5", "2026-03-01T10:00:00", "train", "loss", "nan"],
        ["1", "10", "", "eval", "loss", "1e-07"],
    ]


def test_it_holds_exactly_the_values_that_json_counts(rows_of):
    snapshot = read(logs.demo("healthy.txt"))
    found = {}
    for _, step, _, split, name, value in rows_of(snapshot)[1:]:
        found.setdefault((split, name), []).append((int(step), float(value)))
    metrics = report(snapshot)["metrics"]
    assert found == {(split, name): points(snapshot, name, split) for split in metrics for name in metrics[split]}


def test_no_record_is_lost_or_doubled_between_batches(rows_of):
    rows = rows_of(snapshot_of({"loss": range(40_001)}))[1:]
    assert [(int(row[1]), float(row[5])) for row in rows] == [(step, step) for step in range(40_001)]


@pytest.mark.parametrize(
    ("name", "cell"),
    [
        ("=cmd|' /C calc'!A0", "'=cmd|' /C calc'!A0"),
        ("+1", "'+1"),
        ("-1+2", "'-1+2"),
        ("@SUM(A1)", "'@SUM(A1)"),
        ("\t=1", "' =1"),
        ("a;=1", "a;'=1"),
        ('a,"b"\n=1\x1b[2J', 'a,"b" =1 [2J'),
        ("loss/g-total é", "loss/g-total é"),
    ],
)
def test_text_is_never_a_formula_and_numbers_stay_numbers(rows_of, name, cell):
    rows = rows_of(snapshot_of({name: [-1.5]}, source=name), snapshot_of({"loss": [3]}, source="other"))
    assert rows == [
        ["launch", "step", "time", "split", "metric", "value", "source"],
        ["1", "0", "", "train", cell, "-1.5", cell],
        ["1", "0", "", "train", "loss", "3.0", "other"],
    ]


def test_a_run_with_no_record_gives_the_header_alone(rows_of):
    assert len(rows_of(read(logs.START))) == 1


def test_values_that_only_event_files_hold_are_written_too(rows_of, tmp_path):
    (tmp_path / event_files.NAME).write_bytes(event_files.OPENING + event_files.scalar(7, "train/loss", 0.5))
    watched = Watched(tmp_path, "FP16 Run: False\nEpoch: 0\n", "console.log", source=tmp_path)
    watched.monitor.close()
    assert [row[1:4] + row[5:] for row in rows_of(watched.snapshot)[1:]] == [
        ["7", "2023-11-14T22:13:27", "train", "0.5"]
    ]

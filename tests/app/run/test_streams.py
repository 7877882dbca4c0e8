"""A text log and the event files beside it."""

import math
import os

from support.event_files import NAME, OPENING, scalar
from support.trainer_logs import LOGS
from support.watching import points, report
from ttslog.roles import Role
from ttswatch.monitor.monitor import Monitor
from ttswatch.sources.local import LocalSource

COQUI_START = " > Training Environment:\n > EPOCH: 0/10\n"
COQUI = COQUI_START + "   --> STEP: 0/9 -- GLOBAL_STEP: 0\n     | > loss: 1.5  (1.5)\n     | > current_lr: 0.001 \n"
PIPER = "DEBUG:piper_train:Namespace(max_epochs=4)\nGPU available: True\n"
CRASH = 'Traceback (most recent call last):\n  File "t.py", line 1, in <module>\nRuntimeError: CUDA out of memory\n'


def events(*tags, value=2.5):
    return OPENING + b"".join(scalar(step, tag, value) for step in (300, 400) for tag in tags)


def look(folder, name, text, data=None):
    (folder / name).write_text(text)
    if data:
        (folder / NAME).write_bytes(data)
    return Monitor(LocalSource(str(folder))).report()


def test_events_change_nothing_that_a_coqui_log_says(tmp_path):
    tags = "TrainIterStats/loss", "TrainIterStats/current_lr", "TrainEpochStats/avg_loss", "EvalStats/avg_loss"
    alone = report(look(tmp_path, "trainer_0_log.txt", COQUI))
    beside = report(
        look(tmp_path, "trainer_0_log.txt", COQUI, events(*tags, "TrainIterStats/loss_mel", value=math.nan))
    )
    assert beside["metrics"]["train"].pop("loss_mel")["count"] == 2
    assert beside | {"eta_seconds": None} == alone, "only the clock is borrowed, since this log has none"


def test_events_do_not_take_over_a_coqui_log_that_has_no_step_yet(tmp_path):
    result = report(look(tmp_path, "trainer_0_log.txt", COQUI_START, events("TrainIterStats/loss", value=math.nan)))
    assert (result["step"], result["records"]["train"], result["headline"], result["alerts"]) == (None, 0, None, [])


def test_events_add_only_what_vits_never_prints(tmp_path):
    alone = set(look(tmp_path, "train.log", LOGS["vits"]).state.run.metrics["train"])
    data = events("loss/g/mel", "loss/d/total", "learning_rate", "loss/g/total", "grad_norm_g")
    run = look(tmp_path, "train.log", LOGS["vits"], data).state.run
    added = {name: series.role for name, series in run.metrics["train"].items() if name not in alone}
    assert added == {"loss/g/total": Role.OTHER, "grad_norm_g": Role.GRAD_NORM}
    assert (run.step, run.model.headline) == (200, "loss_mel")


def test_hifigans_validation_pairs_with_the_error_that_it_prints(tmp_path):
    data = events("training/mel_spec_error", "validation/mel_spec_error")
    snapshot = look(tmp_path, "out.log", LOGS["hifigan"], data)
    assert points(snapshot, "Mel-Spec. Error") == [(0, 2.125), (5, 1.5)]
    assert snapshot.state.run.headline("eval").last == 2.5


def test_pipers_losses_come_from_its_events_and_its_ending_from_its_console(tmp_path):
    result = report(look(tmp_path, "out.log", PIPER + CRASH, events("loss_gen_all", "loss_disc_all")))
    assert (result["trainer"], result["step"], result["headline"]) == ("piper", 400, "loss_gen_all")
    assert [alert["kind"] for alert in result["alerts"]] == ["crash"]


def test_a_capture_of_an_earlier_launch_does_not_end_this_one(tmp_path):
    look(tmp_path, "out.log", PIPER + CRASH, events("loss_gen_all"))
    os.utime(tmp_path / "out.log", (1e9, 1e9))
    assert report(Monitor(LocalSource(str(tmp_path))).report())["status"] == "running"


def test_a_log_with_no_clock_takes_its_pace_from_its_events(tmp_path):
    assert report(look(tmp_path, "out.log", LOGS["fastspeech2"], events("Loss/mel_loss")))["eta_seconds"] == 700

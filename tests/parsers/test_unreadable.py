"""What looks like a record and cannot be read is counted, and costs no other record."""

import json

import pytest

from support.logs import START, steps
from support.trainer_logs import LOGS
from support.watching import assert_any_chunking_gives_the_same, read, report
from ttslog.events import MOST_METRICS
from ttswatch.output.summary import summary

CLEAN = LOGS | {
    "coqui": START + steps(loss=[3, 2]),
    "coqui value": START + steps(loss=[3, 2]),
    "tacotron2": "Train loss 1 2.500000 Grad Norm 1.500000 1.20s/it\n",
}
GARBLED = {
    "coqui": "   --> STEP: 2/1?? -- GLOBAL_STEP: 2\n",
    "coqui value": "     | > grad_norm: 1.5Epoch 1\n",
    "tacotron2": "Train loss 2 2.4UserWarning\n",
    "paddlespeech": "iter: 4/6, RaUserWarning\n",
    "vits": "Train Epoch: 2 [60%]\n[2.5, 2.UserWarning\nTrain Epoch: 2 [70%]\n",
    "applio": "v | epoch=3 | steUserWarning\n",
    "styletts2": "Epoch [2/3], StUserWarning\n",
    "hifigan": "Steps : 10UserWarning\n",
    "fastspeech2": "Step 300/9UserWarning\n",
    "parallelwavegan": "(Steps: 300) train/spectral_convergence_loss = 0.UserWarning\n",
    "espnet": "2epoch:train:11-UserWarning\n",
    "cosyvoice": "TRAIN Batch 1/60 loss 2.UserWarning\n",
    "huggingface": "{'loss': 0.5, 'graUserWarning\n",
    "jsonl": '{"step": 30, "loss": 1.UserWarning\n',
    "csv": "1,2,3,4,5,6,7,8,9\n",
}


@pytest.mark.parametrize("name", GARBLED)
def test_a_garbled_record_is_counted_once_and_shown(name):
    clean, log = report(read(CLEAN[name])), CLEAN[name] + GARBLED[name]
    assert clean["skipped"] == 0
    assert (report(read(log))["skipped"], report(read(log))["metrics"]) == (1, clean["metrics"])
    assert "1 unreadable entry skipped" in summary(read(log))
    assert_any_chunking_gives_the_same(log, seed=0)


@pytest.mark.parametrize("name", CLEAN)
def test_a_line_that_is_still_being_written_is_not_counted(name):
    log = CLEAN[name]
    assert {report(read(log[:-cut]))["skipped"] for cut in range(1, min(40, len(log) - 40), 3)} == {0}


@pytest.mark.parametrize(
    "write",
    [lambda step, name: json.dumps({"step": step, name: 1.5}) + "\n", lambda step, name: steps(step, **{name: [1.5]})],
)
def test_metrics_past_the_limit_are_counted(write):
    result = report(read("".join(write(step, f"loss_{step}") for step in range(MOST_METRICS + 10))))
    assert (len(result["metrics"]["train"]), result["skipped"]) == (MOST_METRICS, 10)

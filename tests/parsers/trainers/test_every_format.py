import random

import pytest

from support.saving import OF_A_CONSOLE, WAYS_TO_SAVE
from support.trainer_logs import LOGS
from support.watching import alerts_of, assert_any_chunking_gives_the_same, everything, points, read, report
from ttslog.parser import TextParser
from ttswatch.run.log import Log

HEADLINES = {
    "paddlespeech": ("loss", [(1, 3.5), (2, 2.5), (3, 1.5)], [(2, 3.0)]),
    "vits": ("loss_mel", [(0, 40.5), (200, 30.5)], []),
    "lightning": ("loss", [(1, 2500), (2, 4.25), (3, 3.5)], [(2, 3.125)]),
    "f5": ("loss", [(21, 0.75), (22, 0.625)], []),
    "styletts2": ("Mel Loss", [(10, 0.9), (20, 0.8), (30, 0.7), (40, 0.6)], [(30, 0.75)]),
    "hifigan": ("Mel-Spec. Error", [(0, 2.125), (5, 1.5)], []),
    "fastspeech2": ("Mel Loss", [(100, 2.25), (200, 1.75)], []),
    "parallelwavegan": ("spectral_convergence_loss", [(100, 0.875), (200, 0.625)], [(200, 0.75)]),
    "espnet": ("loss", [(10, 3.5), (25, 2.5)], [(15, 3.25)]),
    "cosyvoice": ("loss", [(50, 3.5), (110, 3.0)], [(60, 3.25)]),
    "huggingface": ("loss", [(25, 0.875), (50, 0.625)], [(50, 0.75)]),
    "jsonl": ("loss", [(10, 2.5), (20, 1.25)], [(10, 2.75)]),
    "csv": ("loss", [(10, 2.5), (20, 1.25)], [(10, 2.75)]),
    "plain": ("loss", [(10, 2.5), (20, 1.25)], [(10, 2.75)]),
    "tqdm": ("loss", [(10, 2.5), (20, 1.25)], []),
}
SECONDS_LEFT = {
    "paddlespeech": 3 * 1,
    "vits": 8 * 180,
    "f5": 18 * 2,
    "styletts2": (2 - 10 / 30) * 20,
    "parallelwavegan": 200 * 0.6,
    "espnet": (4 - 10 / 15) * 20,
    "huggingface": 50 * 0.5,
}
CHECKPOINTS = {
    "vits": (0, "./logs/voice/G_0.pth"),
    "applio": (40, "logs/v/G_2333333.pth"),
    "f5": (22, "model_last.pt"),
    "hifigan": (5, "cp/g_00000005"),
    "parallelwavegan": (200, "checkpoint-200steps.pkl"),
    "espnet": (15, "1epoch.pth"),
    "cosyvoice": (60, "exp/epoch_0_whole.pt"),
}
CRASH = (
    '\nTraceback (most recent call last):\n  File "train.py", line 9, in <module>\nRuntimeError: CUDA out of memory\n'
)


@pytest.mark.parametrize("name", LOGS)
def test_it_is_recognised_and_healthy(name):
    result = report(read("some chatter first\n" + LOGS[name]))
    assert (result["trainer"], result["launches"], result["status"], result["alerts"]) == (name, 1, "running", [])


@pytest.mark.parametrize("name", HEADLINES)
def test_the_headline_has_its_steps_and_values(name):
    snapshot, (headline, train, evaluation) = read(LOGS[name]), HEADLINES[name]
    assert (report(snapshot)["headline"], points(snapshot, headline)) == (headline, train)
    assert report(snapshot)["records"] == {"train": len(train), "eval": len(evaluation)}
    assert not evaluation or points(snapshot, headline, "eval") == evaluation


@pytest.mark.parametrize("name", SECONDS_LEFT)
def test_the_time_left(name):

    assert report(read(LOGS[name]))["eta_seconds"] == pytest.approx(SECONDS_LEFT[name])


@pytest.mark.parametrize("name", CHECKPOINTS)
def test_the_checkpoint(name):
    assert [(each["step"], each["path"]) for each in report(read(LOGS[name]))["checkpoints"]] == [CHECKPOINTS[name]]


@pytest.mark.parametrize("name", LOGS)
def test_a_crash_is_diagnosed_and_a_relaunch_clears_it(name):
    [alert] = alerts_of(read(LOGS[name] + CRASH), "crash")
    assert alert.active and "memory" in alert.message
    result = report(read(LOGS[name] + CRASH + LOGS[name]))
    assert (result["launches"], result["status"]) == (2, "running")


@pytest.mark.parametrize("name", LOGS)
def test_a_second_launch_after_a_silent_death_is_seen(name):
    snapshot, once = read(LOGS[name] * 2), report(read(LOGS[name]))
    assert (report(snapshot)["launches"], report(snapshot)["step"]) == (2, once["step"])


@pytest.mark.parametrize("name", LOGS)
def test_any_chunking_gives_the_same(name):
    assert_any_chunking_gives_the_same(LOGS[name] + CRASH + LOGS[name], seed=len(name))


@pytest.mark.parametrize(
    ("name", "way"), [(name, way) for name in LOGS for way in WAYS_TO_SAVE if name != "csv" or way not in OF_A_CONSOLE]
)
@pytest.mark.parametrize("ending", ["", CRASH], ids=["running", "crashed"])
def test_a_log_as_people_save_it_reads_like_the_clean_one(name, way, ending):
    saved, clean = read(WAYS_TO_SAVE[way](LOGS[name] + ending)), read(LOGS[name] + ending)
    assert everything(saved)[:2] == everything(clean)[:2]


def values_in(text):
    parser, log = TextParser(), Log()
    log.apply(parser.feed(text.encode()) + parser.peek())
    columns = {(split, name): table.column(name) for split, table in log.tables.items() for name in table.names}
    return {(*key, value) for key, column in columns.items() for value in column.values[column.present].tolist()}


@pytest.mark.parametrize("name", LOGS)
def test_a_half_written_line_gives_no_number_that_the_whole_line_does_not(name):
    known, written = set(), ""
    for line in LOGS[name].splitlines(keepends=True):
        known |= values_in(written + line)
        for length in range(len(line)):
            assert values_in(written + line[:length]) <= known, line[:length]
        written += line


@pytest.mark.parametrize("name", LOGS)
def test_a_garbled_log_is_still_read_as_its_trainer(name):
    chance, log = random.Random(0), LOGS[name]
    for _ in range(5):
        pieces = [log[start : start + chance.randrange(90)] for start in chance.choices(range(len(log)), k=40)]
        assert report(read(log + "".join(pieces)))["trainer"] == name


@pytest.mark.parametrize("generic", ["jsonl", "csv", "plain", "tqdm"])
@pytest.mark.parametrize("known", ["hifigan", "huggingface"])
def test_a_known_trainer_wins_however_late_it_comes(generic, known):
    log = LOGS[generic] + LOGS[known]
    assert report(read(log))["metrics"] == report(read(LOGS[known]))["metrics"]
    assert_any_chunking_gives_the_same(log, seed=1)

from pathlib import Path

import pytest

import coqui_writer as coqui
from support.dashboard import Session, assert_matches_snapshot, use_dashboard
from support.logs import KEPT, demo
from support.watching import Watched

STATES = {
    "waiting": coqui.startup() + coqui.epoch(0, 100, seconds=None),
    "live": demo("diverging.txt").split(" > EPOCH: 18/")[0],
    "alerting": demo("diverging.txt"),
    "crashed": demo("colab-crash.txt"),
    "failed-start": coqui.startup() + (coqui.epoch(0, 100, seconds=None) + KEPT) * 4,
}
SIZES = [(80, 24), (120, 35)]


@pytest.mark.parametrize(
    ("state", "size"), [*((state, size) for state in STATES for size in SIZES), ("live", (200, 50))], ids=str
)
def test_the_screen_looks_as_it_did(state, size, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    text = use_dashboard(Watched(".", STATES[state], "voice.log"), Session.text, size)
    assert_matches_snapshot(text, Path(__file__).parent / "snapshots" / f"{state}-{size[0]}x{size[1]}.txt")

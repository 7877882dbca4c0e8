"""Small, plain and light terminals, the GPUs, and the one table of keys."""

from pathlib import Path
from types import SimpleNamespace

import pynvml
import pytest

from support.dashboard import assert_matches_snapshot, use_dashboard
from support.logs import demo
from support.watching import Watched
from ttswatch.monitor.monitor import Clock, Monitor
from ttswatch.run.gpu import Gpu
from ttswatch.sources import gpu
from ttswatch.tui.keys import KEYS, MOUSE, Place


@pytest.fixture
def healthy(tmp_path):
    return Watched(tmp_path, demo("healthy.txt").partition(" > EPOCH: 15/")[0])


def test_at_60x15_it_says_what_it_has_hidden_and_tab_reaches_it(healthy):
    async def script(session):
        text = await session.text()
        assert all(part in text for part in ("running", "Healthy.", "╭ loss", "hidden: 5 charts (m)", "q Quit"))
        assert "╭ log_mle" in await session.press("tab", "tab")

    use_dashboard(healthy, script, (60, 15))


def test_in_ascii_every_screen_is_ascii(healthy):
    async def script(session):
        for keys in ([], ["left"], ["m"], ["l"], ["c"], ["r"], ["question_mark"], ["escape", "colon"]):
            assert (await session.press(*keys)).isascii()

    use_dashboard(healthy, script, ascii=True)


def test_a_key_switches_to_colours_for_a_light_terminal(healthy):
    async def script(session):
        assert "bright_yellow" in session.colours()
        await session.press("t")
        assert not {"bright_yellow", "yellow", "bright_cyan"} & session.colours()

    use_dashboard(healthy, script)


def test_the_palette_finds_a_command_and_runs_it(healthy):
    async def script(session):
        text = await session.press("colon", *"show checkpoints")
        assert ("Show the checkpoints" in text, "Quit" in text) == (True, False)
        await session.press("enter")
        await session.see("To go on from it")

    use_dashboard(healthy, script)


def test_the_gpus_appear_only_where_there_are_any(healthy):
    async def without(session):
        assert "GPUs of this machine" not in await session.text()
        assert "No GPU to show" in await session.press("g")

    async def with_one(session):
        text = await session.text()
        assert all(part in text for part in ("0 A100", "97%", "30.0/40 GiB", "71°C", "250/400 W"))
        assert "A100" not in await session.press("g")

    use_dashboard(healthy, without)
    card = Gpu(0, "A100", 97, 30 << 30, 40 << 30, 71, 250, 400)
    healthy.monitor = Monitor(healthy.monitor.source, clock=Clock(*[lambda: healthy.now] * 2), gpus=lambda: (card,))
    healthy.wait(0)
    healthy.wait(1)
    use_dashboard(healthy, with_one)


def test_a_card_that_reports_only_some_values_gives_those(monkeypatch):
    def unsupported(*_):
        raise pynvml.NVMLError(pynvml.NVML_ERROR_NOT_SUPPORTED)

    answers = {
        "nvmlDeviceGetCount": lambda: 1,
        "nvmlDeviceGetHandleByIndex": lambda _: object(),
        "nvmlDeviceGetName": lambda _: "T4",
        "nvmlDeviceGetUtilizationRates": lambda _: SimpleNamespace(gpu=40),
        "nvmlDeviceGetPowerUsage": lambda _: 61_500,
        "nvmlDeviceGetMemoryInfo": unsupported,
        "nvmlDeviceGetEnforcedPowerLimit": unsupported,
        "nvmlDeviceGetTemperature": unsupported,
    }
    for name, answer in answers.items():
        monkeypatch.setattr(pynvml, name, answer)
    monkeypatch.setattr(gpu, "_driver", lambda: pynvml)
    monkeypatch.setattr(gpu, "_read", gpu._read.__wrapped__)
    assert gpu.read_gpus() == (Gpu(0, "T4", use=40, power=61.5),)


def test_the_manuals_keys_are_those_of_the_table():
    sections = {place.value: [(f"`{key.shown}`", key.help) for key in KEYS if key.place is place] for place in Place}
    lines = ["# Keys", "", "Made from `app/ttswatch/tui/keys.py`. `?` shows the same in the dashboard."]
    for heading, rows in (sections | {"Mouse": MOUSE}).items():
        lines += [
            "",
            f"## {heading}",
            "",
            "| Press | To |",
            "|---|---|",
            *(f"| {key} | {does} |" for key, does in rows),
        ]
    assert_matches_snapshot("\n".join(lines), Path(__file__).parents[3] / "docs/keys.md")

"""The table of runs, and comparing them."""

import json
import math
import os
import re

import pytest

import coqui_writer as coqui
from support.dashboard import use_dashboard
from support.logs import KEPT, START, noisy, steps
from support.program import append

LOG = "trainer_0_log.txt"


def write_run(folder, text, old=False, **config):
    folder.mkdir()
    (folder / LOG).write_text(START + text)
    (folder / "config.json").write_text(json.dumps(config))
    if old:
        os.utime(folder / LOG, (1e9, 1e9))


@pytest.fixture
def runs(tmp_path):
    falling = [2 - step / 40 for step in range(40)]
    write_run(tmp_path / "alpha", steps(loss=falling) + coqui.evaluation({"loss": 0.5}) + coqui.best_model(40), lr=0.1)
    write_run(tmp_path / "beta", steps(5000, loss=noisy(40), step_time=[1] * 40), lr=0.2)
    write_run(tmp_path / "gamma", steps(loss=noisy(9)) + KEPT, old=True)
    return tmp_path


def test_the_table_shows_sorts_filters_and_opens(runs):
    async def script(session):
        text = await session.see("3 runs")
        assert re.search(r"alpha +running +ok +39 +loss +1.025 +0.5 +40 +▆[▁-▆]+▁ ", text)
        assert re.search(r"beta +running +ok +5,039 .* 11,574d 0h", text)
        assert re.search(r"gamma +crashed +! crash", text)
        assert re.findall("alpha|beta|gamma", await session.press("s", "s"))[0] == "gamma"
        assert re.findall("alpha|beta|gamma", await session.press("slash", *"crash")) == ["gamma"]
        assert (await session.press("enter", "enter")).startswith(" gamma ")

    use_dashboard([runs], script)


def test_selected_runs_overlay_keep_their_letters_and_show_their_differences(runs):
    async def script(session):
        await session.see("3 runs")
        text = await session.press("s", "home", "space", "space", "v")
        assert re.search(r"(?s)Runs +lr .*A alpha +0.1 .*B beta +0.2 ", text)
        assert re.search(r"╭ loss +A 1.025 +B ", text)
        assert " 4k " in text
        aligned = await session.press("o")
        assert ("since each start" in aligned, " 4k " in aligned) == (True, False)
        assert "Differences between the configs" in await session.press("d")
        text = await session.press("escape", "escape", "home", "space", "down", "space", "v")
        assert ("A gamma" in text, "B beta" in text) == (True, True)

    use_dashboard([runs], script)


def test_an_alert_of_any_run_rings_whichever_is_shown(runs):
    async def script(session):
        await session.see("3 runs")
        assert (await session.press("s", "home", "enter")).startswith(" alpha ")
        assert session.bells == 0
        append(runs / "beta" / LOG, steps(5040, loss=[math.nan] * 2))
        await session.update()
        assert ("CRITICAL in beta" in await session.text(), session.bells) == (True, 1)
        assert "CRITICAL" not in await session.press("a")

    use_dashboard([runs], script)


def test_a_folder_with_one_live_run_opens_on_it(runs):
    os.utime(runs / "alpha" / LOG, (1e9, 1e9))

    async def script(session):
        assert (await session.text()).startswith(" beta ")
        assert "3 runs" in await session.press("r")

    use_dashboard([runs], script)


def test_several_sources_fill_the_table(runs):
    async def script(session):
        assert sorted(re.findall("alpha|gamma|beta", await session.see("2 runs"))) == ["alpha", "gamma"]

    use_dashboard([runs / "alpha", runs / "gamma"], script)

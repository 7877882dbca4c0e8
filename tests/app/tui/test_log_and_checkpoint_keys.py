import math
import re

import pytest

import coqui_writer as coqui
from support.dashboard import use_dashboard
from support.logs import START, noisy, steps
from support.watching import Watched

HEALTHY = START + steps(loss=noisy(8000))  # several of the raw log's blocks


def marked(text):
    return re.search(r"(?m)^│ ▸ (.*)", text)[1]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_the_log_scrolls_searches_and_follows(tmp_path, encoding):
    async def script(session):
        assert "GLOBAL_STEP: 7999" in await session.press("l")
        assert "GLOBAL_STEP: 7999" not in await session.press("pageup")
        assert "Training Environment" in await session.press("home")
        await session.press("slash", *"STEP: 654", "enter")
        assert "STEP: 654/" in marked(await session.see("▸"))
        await session.press("n", "n")
        await session.see("▸    --> TIME: 2026-03-01 09:00:00 -- STEP: 654")
        await session.press("escape", "slash", *"nowhere")
        await session.see("not found")
        await session.press("escape", "f")
        session.watched.append(steps(8000, loss=[1]).encode(encoding).removeprefix(b"\xff\xfe"))
        await session.update()
        assert "GLOBAL_STEP: 8000" in await session.text()

    use_dashboard(Watched(tmp_path, HEALTHY.encode(encoding)), script)


def test_the_cursor_and_an_alert_jump_to_their_lines_and_back(tmp_path):
    async def script(session):
        assert "GLOBAL_STEP: 8000" in marked(await session.press("enter", "l"))
        assert "GLOBAL_STEP: 0 " in marked(await session.press("escape", "home", "l"))
        await session.press("slash", *"STEP: 4321/", "enter")
        await session.see("step 4,321")
        assert (await session.press("enter")).splitlines()[-1].startswith(" step 4,321")

    use_dashboard(Watched(tmp_path, HEALTHY + steps(8000, loss=[math.nan] * 99)), script)


def test_checkpoints_say_which_to_go_on_from_and_a_key_copies_it(tmp_path):
    folder = tmp_path / "my run"
    folder.mkdir()
    for name in ("best_model_39.pth", "checkpoint_49.pth"):
        (folder / name).write_bytes(bytes(2000))
    log = START + steps(loss=noisy(20)) + coqui.checkpoint(19) + steps(20, loss=noisy(20))
    log += coqui.evaluation({"loss": 0.75}) + coqui.best_model(39) + coqui.epoch(1, 1000)
    log += steps(40, loss=[math.nan] * 10) + coqui.checkpoint(49)

    async def script(session):
        text = await session.press("c")
        assert re.search(r"  49  checkpoint_49.pth .* after onset +yes +2 kB", text)
        assert re.search(r"▸ +39  best_model_39.pth +★ best +0.75 +39  before onset +yes", text)
        assert re.search(r"  19  checkpoint_19.pth .* before onset +deleted", text)
        await session.press("Y")
        assert session.app.clipboard == f"--restore_path '{folder}/best_model_39.pth'"
        assert "but the file is gone" in await session.press("down", "y")
        assert session.app.clipboard.endswith("/checkpoint_19.pth")

    use_dashboard(Watched(folder, log), script)

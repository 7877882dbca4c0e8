import math
import re

from textual.events import AppFocus

from support.dashboard import use_dashboard
from support.logs import START, demo, noisy, steps, traceback
from support.watching import Watched

HEALTHY = START + steps(loss=noisy(40))
NANS = steps(40, loss=[math.nan] * 3)


def test_a_banner_stays_and_rings_on_focus_until_it_is_acknowledged(tmp_path):
    async def script(session):
        session.watched.append(NANS)
        await session.update()
        assert session.bells == 1
        session.app.post_message(AppFocus())
        assert "CRITICAL: loss became NaN at step 40" in await session.text()
        assert session.bells == 2
        await session.pilot.press("a")
        session.app.post_message(AppFocus())
        text = await session.text()
        assert "CRITICAL:" not in text
        assert "(acknowledged)" in text
        assert session.bells == 2

    use_dashboard(Watched(tmp_path, HEALTHY), script)


def test_an_alert_that_rang_and_cleared_unseen_keeps_its_banner(tmp_path):
    async def script(session):
        session.watched.append(NANS)
        session.watched.append(steps(43, loss=noisy(3)))
        await session.update()
        assert "CRITICAL (over now)" in await session.text()

    use_dashboard(Watched(tmp_path, HEALTHY), script)


def test_history_does_not_ring_on_focus(tmp_path):
    async def script(session):
        session.app.post_message(AppFocus())
        assert "CRITICAL" in await session.text()
        assert session.bells == 0

    use_dashboard(Watched(tmp_path, HEALTHY + NANS), script)


def test_a_muted_kind_neither_rings_nor_leads(tmp_path):
    async def script(session):
        await session.pilot.press("u")
        session.watched.append(steps(43, loss=[math.nan] * 2))
        await session.update()
        assert "Muted: nan." in await session.text()
        assert session.bells == 0
        await session.pilot.press("u")
        assert "CRITICAL: loss became NaN" in await session.text()

    use_dashboard(Watched(tmp_path, HEALTHY + NANS), script)


def test_an_alert_opens_to_its_values_and_log_lines(tmp_path):
    async def script(session):
        await session.pilot.press("enter")
        text = await session.text()
        assert re.search("onset +11,550 +NaN", text)
        assert "GLOBAL_STEP: 11550" in text
        await session.pilot.press("escape", "down", "enter")
        assert "CRITICAL divergence at step" in await session.text()

    use_dashboard(Watched(tmp_path, demo("diverging.txt")), script, (120, 60))


def test_the_help_lists_the_keys(tmp_path):
    async def script(session):
        await session.pilot.press("question_mark")
        assert "Mute or unmute" in await session.text()

    use_dashboard(Watched(tmp_path, HEALTHY), script, (120, 70))


def test_log_text_is_never_markup_or_an_escape(tmp_path):
    async def script(session):
        shown = [await session.text()]
        await session.pilot.press("enter")
        for text in [*shown, await session.text()]:
            assert "[bold red]x[/] [/oops]" in text
            assert not {"\x1b", "\x07", "\x9b"} & set(text)

    error = traceback("OSError: [bold red]x[/] [/oops] \x1b]0;title\x07 \x9b2J")
    use_dashboard(Watched(tmp_path, HEALTHY + error), script)


def test_the_keep_key_says_how_it_went(tmp_path):
    async def script(session):
        await session.pilot.press("k")
        assert "checkpoint" in (await session.text()).splitlines()[-1].split("Help")[-1].replace("Keep checkpoint", "")

    use_dashboard(Watched(tmp_path, HEALTHY), script)

"""Exploring one run's charts."""

import json
import math
import random
import re

import numpy as np
import pytest

import coqui_writer as coqui
from support.dashboard import use_dashboard
from support.logs import START, demo, noisy, steps
from support.watching import Watched
from ttswatch.run.series import Track
from ttswatch.tui.charts.canvas import Canvas
from ttswatch.tui.charts.chart import Chart, Curve, Look
from ttswatch.tui.charts.view import Extent, View
from ttswatch.tui.keys import KEYS
from ttswatch.tui.lines import span

RAMP = START + steps(loss=[10 - step / 100 for step in range(900)], loss_dur=[step / 8 for step in range(900)])


@pytest.fixture
def ramp(tmp_path):
    return Watched(tmp_path, RAMP)


@pytest.fixture
def healthy(tmp_path):
    return Watched(tmp_path, demo("healthy.txt"))


def cursor_step(text):
    return int(re.match(r" step ([\d,]+) ", text.splitlines()[-1])[1].replace(",", ""))


def y_labels(text):
    return [float(label) for label in re.findall(r"(?m)^│ *(-?[\d.]+) ", text)]


def test_one_cursor_reads_true_values_on_every_chart(ramp):
    async def script(session):
        assert cursor_step(await session.press("left")) == 899
        text = await session.press("shift+left", "left", "right")
        step = cursor_step(text)
        assert 700 < step < 850
        assert f"loss {10 - step / 100:g} " in text
        assert f"loss_dur {step / 8:g} " in text
        assert cursor_step(await session.press("home")) == 0
        assert cursor_step(await session.press("end")) == 899

    use_dashboard(ramp, script)


def test_zoom_and_pan_refit_y_and_one_key_follows_again(ramp):
    async def script(session):
        whole = await session.text()
        zoomed = await session.press("plus", "plus", "plus")
        assert "zoom 8×" in zoomed
        assert max(y_labels(zoomed)) < 2.5 < 8 < max(y_labels(whole))
        assert min(y_labels(await session.press(*["comma"] * 8))) > 2.5
        assert "zoom 4×" in await session.press("minus")
        assert await session.press("f") == whole

    use_dashboard(ramp, script)


def test_a_zoomed_view_follows_new_records_until_it_is_panned(ramp):
    async def script(session):
        await session.press("z", "plus", "plus", "plus")
        ramp.append(steps(900, loss=[1] * 300))
        await session.update()
        assert " 1.15k " in await session.text()
        panned = (await session.press(*["comma"] * 8)).splitlines()[-2]
        ramp.append(steps(1200, loss=[1] * 300))
        await session.update()
        assert (await session.text()).splitlines()[-2] == panned

    use_dashboard(ramp, script)


def test_the_mouse_focuses_reads_zooms_and_pans(ramp):
    async def script(session):
        await session.pilot.click(offset=(44, 10))
        assert 400 < cursor_step(await session.text()) < 520
        await session.wheel_up(44, 10)
        assert "zoom 1.4×" in await session.text()
        before = await session.press("plus", "plus")
        await session.pilot.mouse_down(offset=(20, 10))
        await session.pilot.hover(offset=(70, 10))
        await session.pilot.mouse_up(offset=(70, 10))
        assert max(y_labels(await session.text())) > max(y_labels(before))

    use_dashboard(ramp, script)


def test_focus_and_maximise(ramp):
    async def script(session):
        text = await session.press("tab", "tab", "z")
        assert re.findall(r"╭ (\w+)", text) == ["loss_dur"]
        assert re.findall(r"╭ (\w+)", await session.press("escape"))[:2] == ["loss", "loss_dur"]

    use_dashboard(ramp, script)


def test_smoothing_changes_the_line_and_never_the_readout(tmp_path):
    values = noisy(300, deviation=0.3)

    async def script(session):
        usual = await session.press("end")
        smoother = await session.press("right_square_bracket", "right_square_bracket")
        assert "Smoothing 5 of 8" in smoother
        assert smoother.splitlines()[4:-1] != usual.splitlines()[4:-1]
        assert f"loss {values[-1]:.6g} " in smoother
        assert "No smoothing" in await session.press(*["left_square_bracket"] * 5)

    use_dashboard(Watched(tmp_path, START + steps(loss=values)), script)


@pytest.mark.parametrize(("last", "name"), [(0.001, "log"), (0, "symlog"), (-5, "symlog")])
def test_a_log_axis_copes_with_zero_and_negative_values(tmp_path, last, name):
    async def script(session):
        text = await session.press("z", "y")
        assert f"loss ({name})" in text
        assert {1, 100} <= set(y_labels(text))
        assert f"({name})" not in await session.press("y")

    use_dashboard(Watched(tmp_path, START + steps(loss=[1000, 100, 10, 1, 0.1, last])), script)


def test_x_is_step_epoch_or_time(healthy):
    async def script(session):
        assert " ep 10 " in await session.press("x")
        assert re.search("─ 1h ─", await session.press("x"))
        assert " 4k " in await session.press("x")

    use_dashboard(healthy, script)


def test_x_says_what_the_log_lacks(ramp):
    async def script(session):
        assert "By step: the log has no epochs and no clock" in await session.press("x")

    use_dashboard(ramp, script)


def test_the_grid_filters_as_you_type_and_pins(healthy):
    async def script(session):
        assert "7 charts" in await session.press("m")
        assert re.findall(r"╭ (\w+)", await session.press("slash", *"time")) == ["step_time", "loader_time"]
        assert "Pinned loader_time" in await session.press("enter", "tab", "tab", "p")
        assert "╭ loader_time" in await session.press("m")

    use_dashboard(healthy, script)


@pytest.mark.parametrize(
    ("name", "parameters", "rate", "final"),
    [
        ("NoamLR", {"warmup_steps": 1000}, lambda step: 1e-3 * (step + 1) / 1000, "1e-4"),
        ("ExponentialLR", {"gamma": 0.9999}, lambda step: 1e-3 * 0.9999**step, "4.5e-8"),
        ("StepLR", {"step_size": 40_000, "gamma": 0.5}, lambda step: 1e-3, "2.5e-4"),
    ],
)
def test_the_planned_schedule_is_drawn_to_the_last_step(tmp_path, name, parameters, rate, final):
    config = {"lr": 1e-3, "lr_scheduler": name, "lr_scheduler_params": parameters, "scheduler_after_epoch": False}
    (tmp_path / "config.json").write_text(json.dumps(config))
    log = "".join(coqui.step(step, {"loss": 1, "current_lr": rate(step)}, f"{step}/100") for step in range(60))

    async def script(session):
        text = await session.press("s")
        assert f"plan {final} at the last step, 100,000" in text
        assert " 80k " in text

    use_dashboard(Watched(tmp_path, START + log), script)


def test_a_rate_that_the_log_rounds_to_zero_is_not_shown_as_zero(tmp_path):
    async def script(session):
        assert "learning rate <5e-6" in await session.text()

    use_dashboard(Watched(tmp_path, "--> STEP: 0/9 -- GLOBAL_STEP: 0\n | > current_lr: 0.00000 \n"), script)


@pytest.mark.parametrize("height", [1.2, 500])
def test_one_spike_in_a_million_is_visible_at_every_zoom(height):
    values, spike = np.random.default_rng(0).uniform(0.99, 1.01, 1_000_000), 654_321
    plain = values.copy()
    values[spike] = height
    view, extent = View(cursor=spike), Extent(0, len(values) - 1, len(values))

    def drawn(values):
        chart = Chart(
            "loss", "loss", [[span("loss")]], [Curve(Track.of(np.arange(len(values)), values), Look.SMOOTHED)]
        )
        lines = Canvas().draw(chart, view.framing(chart, extent, False), 80, 16)
        return ["".join(segment.text for segment in line) for line in lines]

    for _ in range(18):
        rows = drawn(values)
        assert "▲" not in drawn(plain)[1]
        assert "▲" in rows[1] or max(y_labels("\n".join(rows))) > 1.1
        view.zoom(2, extent)


ODD_SERIES = {
    "empty": [],
    "one point": [1],
    "constant": [2e-4] * 70,
    "all NaN": [math.nan] * 70,
    "1e300": [1e300, -1e300, 1e-300, 0, math.inf] * 14,
}
EVERY_KEY = sorted({key.keys.split(",")[0] for key in KEYS} - {"q"})


@pytest.mark.parametrize("series", ODD_SERIES)
def test_random_keys_and_resizes_crash_nothing(tmp_path, series):
    chance, values = random.Random(series), ODD_SERIES[series]
    for name in ("one", "two"):
        log = steps(loss=values, current_lr=values, step_time=values, loader_time=values, grad_norm=values)
        evaluation = coqui.evaluation({"loss": values[0]}) + coqui.checkpoint(1) if values else ""
        Watched(tmp_path / name, START + log + evaluation).monitor.close()

    async def script(session):
        await session.press("A", "v")
        for _ in range(40):
            if chance.random() < 0.25:
                await session.pilot.resize_terminal(chance.randrange(1, 200), chance.randrange(1, 60))
            session.type(*chance.choices([*EVERY_KEY, "escape", "escape", "enter"], k=8))
            await session.pilot.pause()
        await session.pilot.resize_terminal(80, 24)
        assert "Help" in await session.press("escape", "escape", "escape")

    use_dashboard([tmp_path], script)

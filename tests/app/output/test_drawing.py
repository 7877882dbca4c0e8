import io
import math
import random

import matplotlib
import matplotlib.image
import numpy as np
import pytest

from support import logs
from support.tables import snapshot_of
from support.watching import read
from ttswatch.output.drawing import draw, png
from ttswatch.output.panels import panels


def headline(snapshot):
    return draw(snapshot, panels(snapshot.state.run)).axes[0]


def picture(snapshot):
    return png(snapshot, panels(snapshot.state.run), 100)


def marked(axes, label):
    return [step for line in axes.lines if line.get_label() == label for step in line.get_xdata()]


@pytest.mark.parametrize("spike", [1.9, 0.1, 1e6, -1e6, math.nan])
def test_one_odd_record_in_many_shows_in_the_pixels(spike):
    values = np.linspace(1.3, 0.7, 200_000) + np.random.default_rng(0).uniform(-0.02, 0.02, 200_000)
    values[[0, -1]] = 2, 0  # so that the axis is the same with the spike as without
    calm = matplotlib.image.imread(io.BytesIO(picture(snapshot_of({"loss": values}))))
    values[100_001] = spike
    spiked = matplotlib.image.imread(io.BytesIO(picture(snapshot_of({"loss": values}))))
    below_the_legend = slice(30, None)
    rows, columns = np.nonzero(abs(calm - spiked)[below_the_legend].max(axis=2) > 0.15)
    assert len(set(rows)) > (4 if math.isnan(spike) else 100)
    assert np.median(columns) == pytest.approx(0.52 * calm.shape[1], abs=10)


@pytest.mark.parametrize("count", [3, 8, 40, 5000])
def test_a_huge_first_loss_does_not_flatten_the_rest(count):
    axes = headline(snapshot_of({"loss": [45_000, *np.linspace(-0.2, -0.6, count)]}))
    low, high = axes.get_ylim()
    assert -0.7 < low < -0.6 < -0.2 < high < -0.1
    assert marked(axes, "off the chart") == [0]


@pytest.mark.parametrize("ruined", [100, 600])
def test_a_run_that_blew_up_still_shows_the_part_before(ruined):
    axes = headline(snapshot_of({"loss": [*np.linspace(2, 1, 400), *np.geomspace(1e3, 1e30, ruined)]}))
    assert 2 <= axes.get_ylim()[1] < 3


@pytest.mark.parametrize(
    "values", [[2, 2.06, 2.05, 1.9, 2.02, 2.2], [*logs.noisy(800, 0.05, 0.002), *[0.5] * 200]], ids=["few", "slowdown"]
)
def test_nothing_is_clipped_where_all_can_be_seen(values):
    assert not marked(headline(snapshot_of({"loss": values})), "off the chart")


def test_the_headline_chart_marks_what_happened():
    snapshot = read(logs.demo("diverging.txt"))
    axes = headline(snapshot)
    assert axes.get_title("left").startswith("loss ")
    assert marked(axes, "checkpoint") == [2000, 4000, 6000, 8000, 10000]
    assert marked(axes, "best model") == [snapshot.state.best_model.step]
    assert marked(axes, "critical") == sorted(each.step for each in snapshot.alerts if each.severity.name == "CRITICAL")
    assert marked(axes, "NaN or inf")[0] == 11_550


def test_a_nearly_constant_rate_gets_ticks_that_differ_and_are_true():
    axes = headline(snapshot_of({"lr": np.linspace(2e-4, 1.9995e-4, 50)}))
    labels = [float(label.get_text()) for label in axes.get_yticklabels()]
    assert labels == pytest.approx(axes.get_yticks(), rel=1e-9)
    assert 1.999e-4 < min(labels) < max(labels) < 2.001e-4


def test_where_not_all_fit_losses_give_way_to_the_vital_signs():
    names = ["loader_time", "step_time", "lr", "loss_a", "loss_b", "loss_c", "loss", "grad_norm"]
    shown = panels(snapshot_of(dict.fromkeys(names, (1,))).state.run, 5)
    assert [panel.name for panel in shown] == ["loss", "loss_a", "lr", "grad_norm", "step_time"]


def test_names_are_not_typeset_whatever_the_users_settings():
    snapshot = snapshot_of({"$\\frac{$ 損失\x1b": [1, 2]})
    expected = picture(snapshot)
    with matplotlib.rc_context({"text.usetex": True, "figure.facecolor": "black"}):
        assert picture(snapshot) == expected
        assert matplotlib.rcParams["text.usetex"]


@pytest.mark.parametrize("seed", range(6))
def test_any_values_can_be_drawn(seed):
    chance = random.Random(seed)
    odd = [0, 1, -1, 5e-324, 1e-300, 1.7e308, -1.7e308, math.inf, -math.inf, math.nan]
    count = [1, 2, 300][seed % 3]
    columns = {f"loss_{index}": chance.choices(chance.sample(odd, 1 + index % 3), k=count) for index in range(6)}
    snapshot = snapshot_of(columns | {"lr": chance.choices(odd, k=count)})
    assert picture(snapshot).startswith(b"\x89PNG")
    for axes in draw(snapshot, panels(snapshot.state.run)).axes:
        assert 0 < np.ptp(axes.get_ylim()) < math.inf

import random

import numpy as np
import pytest

from ttswatch.run.series import Track
from ttswatch.tui.charts.axes import Axis, step_axis, value_axis, value_labels
from ttswatch.tui.charts.braille import BrailleLine
from ttswatch.tui.charts.canvas import Canvas
from ttswatch.tui.charts.chart import Chart, Curve, Framing, Look
from ttswatch.tui.charts.thinning import thin
from ttswatch.tui.lines import span, width_of


def draw(values, width=60, height=12, look=Look.SMOOTHED, logarithmic=False, **options):
    steps = np.arange(len(values))
    chart = Chart("loss", "loss", [[span("loss")]], [Curve(Track.of(steps, np.array(values, float)), look)], **options)
    lines = Canvas().draw(chart, Framing(step_axis(0, len(values)), logarithmic=logarithmic), width, height)
    assert [width_of(line) for line in lines] == [width] * height
    return ["".join(segment.text for segment in line) for line in lines]


def test_one_spike_in_a_million_is_kept_and_marked():
    values = np.random.default_rng(0).normal(size=1_000_000)
    values[654_321] = 500
    assert thin(Track.of(np.arange(len(values)), values), np.linspace(0, len(values), 101)).high.max() == 500
    assert draw(values)[1].count("▲") == 1


def test_a_huge_first_loss_does_not_flatten_the_rest():
    values = np.concatenate([[9000], np.linspace(1, -1, 999)])
    axis = value_axis(
        [thin(Track.of(np.arange(1000), values), np.linspace(0, 1000, 101))], whole=False, from_zero=False
    )
    assert axis == (-1, 1)


def test_non_finite_values_are_marked_at_the_edge():
    assert "×" in draw([1, 2, np.nan, np.inf, 1])[1]


@pytest.mark.parametrize("look", Look)
@pytest.mark.parametrize(
    "values", [[1], [0] * 99, [2e-4] * 99, [np.nan] * 99, [1e308, -1e308] * 50, [5e-324, 0] * 50, [1, 1 + 1e-15] * 50]
)
@pytest.mark.parametrize("logarithmic", [False, True])
def test_odd_series_fill_their_box_at_any_size(values, look, logarithmic):
    for width, height in [(5, 2), (16, 4), (17, 5), (80, 9)]:
        assert draw(values, width, height, look, logarithmic, from_zero=look is Look.RAW)[0].startswith("╭")


@pytest.mark.parametrize(
    ("axis", "labels"),
    [((0, 4.2e-4), ["0", "2e-4", "4e-4"]), ((-0.7, 0.1), ["-0.6", "-0.4", "-0.2", "0"]), ((0, 8e4), ["0", "20k"])],
)
def test_ticks_are_round(axis, labels):
    assert value_labels(Axis(*axis).ticks(4))[: len(labels)] == labels


def test_redrawing_only_the_end_gives_the_same_as_drawing_anew():
    chance, line, points = random.Random(1), BrailleLine(), []
    for _ in range(60):
        x = min(299, (points[-1][0] if points else 0) + chance.choice([0, 0, 1, 25]))
        points = [*points[: len(points) - chance.choice([0, 0, 1])], [x, chance.randrange(20), chance.random() < 0.9]]
        array = np.array(points, np.int64)
        assert (line.draw(array, 150, 5) == BrailleLine().draw(array, 150, 5)).all()

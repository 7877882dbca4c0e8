import json
import math

import pytest

import coqui_writer as coqui
from support.logs import START, noisy, steps
from support.watching import Watched, alerts_of, read
from ttswatch.alerts.alert import Severity

NAN = math.nan
CRITICAL, WARNING = Severity.CRITICAL, Severity.WARNING


def found(log, kind):
    """Peak severity, onset, step of raising, and whether it is active."""
    return [(each.severity, each.step, each.raised_step, each.active) for each in alerts_of(read(log), kind)]


def raised_by(values, extra):
    return [value + extra(index) for index, value in enumerate(values)]


@pytest.mark.parametrize("bad", [NAN, math.inf, -math.inf])
def test_a_non_finite_loss_is_critical_on_that_very_record(bad):
    assert found(START + steps(loss=[1, 1, bad]), "nan") == [(CRITICAL, 2, 2, True)]


def test_any_loss_counts_though_the_headline_stays_finite():
    assert found(START + steps(loss_mel=[20, 20], loss_kl=[1, 1], loss_disc=[2, NAN]), "nan") == [
        (CRITICAL, 1, 1, True)
    ]


def test_a_nan_that_is_no_loss_is_not_one():
    assert found(START + steps(loss=[1, 1], grad_norm=[1, NAN], score=[NAN, NAN]), "nan") == []


def test_a_nan_eval_is_critical_until_training_shows_itself_finite():
    log = START + steps(loss=[1]) + coqui.evaluation({"loss": NAN}) + coqui.best_model(1)
    assert found(log, "nan") == [(CRITICAL, 1, 1, True)]
    assert found(log + steps(2, loss=[1]), "nan") == [(CRITICAL, 1, 1, False)]


def test_once_a_run_has_recovered_nans_are_a_counted_warning_until_three_in_a_row():
    log = START + steps(loss=[1, NAN, 1, NAN, 1, NAN, NAN, 1])
    assert found(log, "nan") == [(CRITICAL, 1, 1, False), (WARNING, 3, 3, True)]
    assert "in 3 logged steps" in read(log).alerts[-1].message
    assert found(log + steps(8, loss=[NAN] * 3), "nan")[1:] == [(WARNING, 3, 3, False), (CRITICAL, 8, 10, True)]


def test_a_nan_that_only_the_running_mean_shows_is_a_warning_that_clears():
    log = START + steps(loss=["1.0  (1.0)", "1.0  (nan)", "nan  (nan)", "1.0  (nan)"])
    assert found(log, "nan") == [(WARNING, 1, 1, True)]
    assert found(log + steps(4, loss=noisy(200)), "nan") == [(WARNING, 1, 1, False)]


@pytest.mark.parametrize(
    ("norms", "expected"), [([3, 0, 0, 3, 0], []), ([0] * 9, []), ([3] + [0] * 6, [(WARNING, 1, 5, True)])]
)
def test_only_a_string_of_zero_gradient_norms_after_real_ones_counts(norms, expected):
    assert found(START + steps(loss=noisy(len(norms)), grad_norm=norms), "nan") == expected


def test_a_later_launch_that_trains_ends_the_alert():
    log = START + steps(loss=[1, NAN]) + coqui.startup(restored=0) + coqui.epoch(0, 9)
    assert found(log, "nan") == [(CRITICAL, 1, 1, True)]
    assert found(log + steps(1, loss=[1]), "nan") == [(CRITICAL, 1, 1, False)]


@pytest.mark.parametrize("level", [5, 0, -0.5])
def test_a_lasting_jump_is_found_on_its_third_record_whatever_the_sign(level):
    losses = raised_by(noisy(120, level, 0.02), lambda index: 0.2 * (index >= 100))
    [(severity, onset, raised, active)] = found(START + steps(loss=losses), "divergence")
    assert (severity, raised, active) == (CRITICAL, 102, True)
    assert 98 <= onset <= 100


def test_a_climb_is_found_within_25_records_and_dated_back():
    [(severity, onset, raised, _)] = found(
        START + steps(loss=raised_by(noisy(160), lambda index: 0.01 * max(0, index - 100))), "divergence"
    )
    assert severity is CRITICAL
    assert onset < 108 < raised <= 125


def test_a_blow_up_within_the_first_records():
    assert found(START + steps(loss=[1.5, 1.4, 9, 20, 18]), "divergence") == [(CRITICAL, 2, 4, True)]


def test_an_early_blow_up_that_settles_high_has_not_recovered():
    assert found(START + steps(loss=[1.4, 3.3, 24, 26, 20, *noisy(30, 7)]), "divergence") == [(CRITICAL, 2, 4, True)]


def test_a_slow_drift_warns_and_then_escalates_as_one_alert():
    losses = raised_by(noisy(1500), lambda index: 0.0004 * max(0, index - 300))
    assert [each[0] for each in found(START + steps(loss=losses[:800]), "divergence")] == [WARNING]
    assert [each[0] for each in found(START + steps(loss=losses), "divergence")] == [CRITICAL]


def test_a_divergence_clears_when_the_loss_is_back():
    losses = raised_by(noisy(140), lambda index: 1.0 * (100 <= index < 110))
    assert [each[-1] for each in found(START + steps(loss=losses), "divergence")] == [False]


def test_a_component_that_blows_up_counts_though_the_headline_holds():
    log = START + steps(loss_mel=noisy(60, 20, 1), loss_kl=[*noisy(57, 1.5, 0.1), 80, 900, 700])
    assert [each.metric for each in alerts_of(read(log), "divergence")] == ["loss_kl"]


def test_a_lone_spike_is_only_marked():
    snapshot = read(START + steps(loss=raised_by(noisy(120), lambda index: 3.0 * (index in (60, 90)))))
    assert [(each.kind, each.marks) for each in snapshot.alerts] == [("spike", (60, 90))]
    assert snapshot.health == "ok"


def sorted_epochs(count, length):
    """Batches grow longer through each epoch, and a short batch has the higher loss."""
    log = coqui.startup()
    for epoch in range(count):
        losses = raised_by(noisy(length, 2, seed=epoch), lambda index: -index / length)
        times = [0.2 + index / length for index in range(length)]
        log += coqui.epoch(epoch, 99) + steps(epoch * length, loss=losses, step_time=times)
    return log


NORMAL = {
    "a bump that is already fading": START
    + steps(loss=raised_by(noisy(120), lambda index: {100: 0.3, 101: 0.2, 102: 0.13, 103: 0.06}.get(index, 0))),
    "adversarial terms drifting": START
    + steps(
        loss_mel=noisy(400, 20, 1),
        loss_feat=raised_by(noisy(400), lambda index: index / 10),
        loss_1=raised_by(noisy(400), lambda index: 50 * (index > 200)),
    ),
    "a loss switching on": START
    + steps(loss=raised_by(noisy(200), lambda index: 2 * (index >= 100)), loss_align=[0] * 100 + noisy(100, 2)),
    "a loss appearing": START
    + steps(loss=raised_by(noisy(200), lambda index: 2 * (index >= 100)), loss_align=[None] * 100 + noisy(100, 2)),
    "a new launch": START
    + steps(loss=noisy(99))
    + coqui.startup(98)
    + coqui.epoch(0, 9)
    + steps(99, loss=noisy(99, 3)),
    "batches growing longer": START
    + steps(loss=raised_by(noisy(900), lambda index: index / 900), step_time=[0.2 + i / 300 for i in range(900)]),
    "long epochs sorted by length": sorted_epochs(3, 300),
    "middling epochs sorted by length": sorted_epochs(8, 60),
    "short epochs sorted by length": sorted_epochs(20, 25),
    "hopping between two levels": START
    + steps(loss=raised_by(noisy(600, 0.5, 0.005), lambda index: 0.08 * (index % 7 < 3))),
    "a loss that falls through zero": START + steps(loss=raised_by(noisy(300, 0), lambda index: 1 - index / 100)),
}


@pytest.mark.parametrize("case", NORMAL)
def test_what_only_looks_bad_raises_nothing(case):
    assert read(NORMAL[case]).health == "ok"
    assert found(NORMAL[case], "divergence") == []


def test_a_real_jump_at_the_start_of_a_sorted_epoch_is_still_found():
    log = sorted_epochs(3, 300) + coqui.epoch(3, 99) + steps(900, loss=noisy(3, 2.5), step_time=[0.2] * 3)
    assert found(log, "divergence") == [(CRITICAL, 900, 902, True)]


def test_a_planned_stage_of_gradual_training_may_raise_the_loss(tmp_path):
    log = START + steps(loss=noisy(60)) + coqui.epoch(1, 9) + steps(60, loss=noisy(30, 2))
    assert read(log).health == "critical"
    (tmp_path / "config.json").write_text(json.dumps({"gradual_training": [[0, 7, 64], [50, 5, 64]]}))
    assert Watched(tmp_path, log).snapshot.health == "ok"


@pytest.mark.parametrize(
    ("scales", "expected"),
    [
        ([65536, 1024, 16, 4, 8, 4, 8, 16], []),
        ([512] * 8 + [2], [(WARNING, 8, 8, True)]),
        ([512] * 8 + [2, 0.0002, 0], [(CRITICAL, 8, 9, True)]),
        ([512] * 8 + [2, 64], [(WARNING, 8, 8, False)]),
    ],
)
def test_the_loss_scale_collapsing(scales, expected):
    assert found(START + steps(loss=noisy(len(scales)), amp_scaler=scales), "amp-collapse") == expected


@pytest.mark.parametrize(("later", "count"), [(2.5, 0), (0.25, 0), (0.02, 1)])
def test_a_discriminator_that_wins(later, count):
    log = START + steps(loss_mel=noisy(150, 20, 1), loss_disc=[0] * 50 + noisy(50, 2.5) + noisy(50, later, 0.003))
    assert len(found(log, "gan-collapse")) == count

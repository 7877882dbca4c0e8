import json
import shutil

import pytest

import coqui_writer as coqui
from support.logs import KEPT, START, demo, noisy, steps
from support.watching import Watched, alerts_of, assert_any_chunking_gives_the_same, read
from ttswatch.alerts.alert import Severity


def epochs(evals, train=lambda epoch: 1 - epoch / 100, rate=lambda epoch, step: 1e-4, saves=()):
    log = coqui.startup()
    for epoch, loss in enumerate(evals):
        log += coqui.epoch(epoch, 9000, epoch * 60)
        for index in range(0, 100, 20):
            values = {"loss": train(epoch), "current_lr": rate(epoch, epoch * 100 + index)}
            log += coqui.step(epoch * 100 + index, values, f"{index}/100", epoch * 60 + index / 2)
        log += coqui.evaluation({"loss": loss}) + (coqui.checkpoint(epoch * 100 + 100) if epoch in saves else "")
    return log


FALLING = [2 - epoch / 10 for epoch in range(10)]
U_SHAPED = FALLING + [1.1 + epoch / 20 for epoch in range(1, 10)]


def test_overfit_names_the_best_step_and_the_checkpoint_nearest_it():
    [alert] = alerts_of(read(epochs(U_SHAPED, saves=(3, 8, 13, 18))), "overfit")
    assert "best at step 1,000 (1.1)" in alert.message
    assert "checkpoint_900.pth" in alert.advice


@pytest.mark.parametrize(
    "log",
    [epochs(U_SHAPED, train=lambda epoch: 1 + epoch / 100), epochs(noisy(80, 1, 0.05)), epochs([*FALLING, 3, 1, 1])],
    ids=["both rise", "noise", "one bad eval"],
)
def test_what_is_not_overfit(log):
    assert alerts_of(read(log), "overfit") == []


def test_a_plateau_is_listed_and_a_slow_fall_is_not():
    [alert] = alerts_of(read(epochs(FALLING + noisy(40, 1, 0.003))), "plateau")
    assert (alert.severity, alert.active) == (Severity.INFO, True)
    assert alerts_of(read(epochs([2 - epoch / 100 for epoch in range(50)])), "plateau") == []


def test_evaluations_that_never_change_are_no_progress():
    assert alerts_of(read(epochs([1.23456] * 4)), "no-progress")


RATES = {
    "zero": (lambda epoch, step: 0, "has been 0"),
    "decayed per step": (lambda epoch, step: 2e-4 * 0.99**step, "decayed from 2e-4"),
    "warm-up per epoch": (lambda epoch, step: 2.5e-7 * max(1, epoch), "4,000 epochs (2d 18h)"),
    "warm-up per epoch, counted from 1": (lambda epoch, step: 2.5e-7 * (epoch + 1), "4,000 epochs"),
    "warm-up that never steps": (lambda epoch, step: 2.5e-7, "has not moved"),
    "warm-up per step": (lambda epoch, step: 2.5e-7 * (step + 1), None),
    "small and constant": (lambda epoch, step: 5e-6, None),
    "linear decay to zero": (lambda epoch, step: 1e-4 * (1 - step / 1980), None),
    "a short warm-up per epoch": (lambda epoch, step: 1e-4 * min(epoch + 1, 5), None),
}


@pytest.mark.parametrize("case", RATES)
def test_the_learning_rate(case):
    rate, words = RATES[case]
    messages = [each.message for each in alerts_of(read(epochs([2 - e / 20 for e in range(20)], rate=rate)), "lr")]
    assert [words in message for message in messages] == ([True] if words else [])


@pytest.mark.parametrize(
    ("per_epoch", "length", "warned"), [(True, 2000, True), (False, 2000, False), (True, 5, False)]
)
def test_the_config_shows_a_warm_up_per_epoch_at_the_first_step(tmp_path, per_epoch, length, warned):
    config = {"lr": 1e-3, "lr_scheduler": "NoamLR", "lr_scheduler_params": {"warmup_steps": length}}
    (tmp_path / "config.json").write_text(json.dumps(config | {"scheduler_after_epoch": per_epoch}))
    found = alerts_of(Watched(tmp_path, START + steps(loss=[3], current_lr=[5e-7])).snapshot, "lr")
    said = ["2,000 epochs" in each.message and "scheduler_after_epoch=False" in each.advice for each in found]
    assert said == [True] * warned


def test_a_rate_that_only_prints_as_zero_is_not_zero():
    block = "\n --> STEP: {0}/99 -- GLOBAL_STEP: {0}\n | > loss: 1.00000  (1.00000)\n | > current_lr: 0.00000 \n"
    assert alerts_of(read("".join(block.format(step) for step in range(50))), "lr") == []


def test_a_slowdown_says_what_it_cost_and_clears():
    times = noisy(100, 0.5) + noisy(60, 2.5) + noisy(30, 0.5)
    log = START + "".join(
        coqui.step(index * 50, {"loss": 1.0, "step_time": time}, seconds=50 * sum(times[: index + 1]))
        for index, time in enumerate(times)
    )
    [alert] = alerts_of(read(log), "slowdown")
    assert (alert.step, alert.active) == (5000, False)
    assert alert.message.endswith(("cost 1h 39m.", "cost 1h 40m."))


@pytest.mark.parametrize(
    ("waits", "count"), [([0.6] * 50, 1), ([0, 0, 0, 2.0] * 15, 1), ([60] + [0.01] * 50, 0), ([0.1] * 50, 0)]
)
def test_waiting_for_the_loader(waits, count):
    log = START + steps(loss=noisy(len(waits)), step_time=[0.5] * len(waits), loader_time=waits)
    assert len(alerts_of(read(log), "loader-bound")) == count


@pytest.mark.parametrize(("characters", "count"), [("жщы", 1), ("“”…—é", 0), ("ééé", 0)])
def test_discarded_letters_count_and_punctuation_does_not(characters, count):
    lines = "".join(f" [!] Character '{each}' not found in the vocabulary. Discarding it.\n" for each in characters)
    assert len(alerts_of(read(START + lines), "data")) == count


@pytest.mark.parametrize(("restored", "count"), [(40, 1), (720, 0)])
def test_few_layers_restored(restored, count):
    log = coqui.startup() + f" | > {restored} / 950 layers are restored.\n" + coqui.epoch(0, 9)
    assert len(alerts_of(read(log), "restore")) == count


@pytest.mark.parametrize(("restored", "count"), [(None, 1), (900, 0)])
def test_a_relaunch_from_scratch_after_a_checkpoint(restored, count):
    first = START + steps(900, loss=[1]) + coqui.checkpoint(900) + KEPT
    log = first + coqui.startup(restored) + coqui.epoch(0, 9) + steps(loss=[3])
    assert len(alerts_of(read(log), "restore")) == count


def severity(snapshot, kind):
    return next((each.current for each in alerts_of(snapshot, kind)), "none")


def test_an_old_log_is_silent_and_never_stalled(tmp_path):
    assert severity(Watched(tmp_path, epochs(FALLING)).wait(86_400), "stall") == "none"


@pytest.mark.parametrize(("evaluated", "minutes"), [(True, 15), (False, 60)])
def test_a_stall_warns_then_rings_then_clears(tmp_path, evaluated, minutes):
    watched = Watched(tmp_path, epochs(FALLING) if evaluated else START + steps(998, loss=[1, 1]))
    watched.append(coqui.step(1000, {"loss": 0.9}, seconds=600 * evaluated))
    assert severity(watched.wait(55), "stall") == "none"
    assert severity(watched.wait(minutes * 60 - 60), "stall") is Severity.WARNING
    assert severity(watched.wait(10), "stall") is Severity.CRITICAL
    assert severity(watched.append(coqui.step(1020, {"loss": 0.9})), "stall") is None
    assert len(watched.snapshot.rung) == 1


def test_a_long_pause_that_the_run_is_known_for_is_no_stall(tmp_path):
    log = START + "".join(coqui.step(index, {"loss": 1.0}, seconds=index * 3000) for index in range(4))
    watched = Watched(tmp_path, log)
    watched.append(coqui.step(4, {"loss": 1.0}, seconds=12_000))
    assert severity(watched.wait(4000), "stall") == "none"


@pytest.mark.parametrize(("free", "expected"), [(5000, "none"), (2500, Severity.WARNING), (900, Severity.CRITICAL)])
def test_room_for_the_next_checkpoints(tmp_path, monkeypatch, free, expected):
    usage = shutil.disk_usage(tmp_path)._replace(free=free)
    monkeypatch.setattr(shutil, "disk_usage", lambda _: usage)
    (tmp_path / "checkpoint_1.pth").write_bytes(bytes(1000))
    assert severity(Watched(tmp_path, START + steps(loss=[1, 1])).snapshot, "disk") == expected


@pytest.mark.parametrize(
    ("log", "words"),
    [
        (epochs(FALLING), "Healthy. Eval loss is still improving"),
        (epochs(FALLING + noisy(30, 1.2, 0.01)), "was best at step 1,000 (1.1) and has been flat since"),
        (epochs([2, 1.002, 1.001, 1]), "is best at step 400 (1), but levelling off"),
        (START + steps(loss=[2, 1]), "Too early"),
        (START + steps(loss=noisy(200)), "Train loss has levelled off"),
        (demo("healthy.txt"), "Finished"),
    ],
    ids=range(6),
)
def test_the_verdict_says_whether_it_is_improving(log, words):
    assert words in read(log).verdict.text


def test_the_verdict_explains_a_stale_best_model():
    log = coqui.startup()
    for epoch in range(8):
        values = {"loss_mel": 30 - epoch, "loss_kl": 1, "loss_disc": 2.5}
        log += coqui.epoch(epoch, 99) + coqui.step(epoch * 10, values, "0/10") + coqui.evaluation(values)
        log += coqui.best_model(10) * (epoch == 0)
    assert "stale (step 10): it follows a mean of the generator and discriminator" in read(log).verdict.text


def troubled(step, values):
    """Something for nearly every rule."""
    values = {"amp_scaler": 0.25 if 9000 < step < 9300 else 512, "loss_disc": 0.01 if step > 20_000 else 2.5} | values
    values["loss"] += 0.5 * (5000 < step < 5500) + 3 * (step == 7025) + max(0, step - 30_000) / 40_000
    if "step_time" not in values:
        return values | {"loss": values["loss"] + max(0, step - 12_000) / 20_000}
    values["step_time"] *= 4 if 15_000 < step < 17_000 else 1
    values["loader_time"] += 1.0 * (22_000 < step < 25_000)
    values["current_lr"] *= 1e-5 if step > 26_000 else 1
    return values | ({"log_mle": float("nan"), "grad_norm": 0} if step in (3025, 3525) or 4000 < step < 4200 else {})


@pytest.mark.parametrize("seed", range(3))
def test_any_chunking_gives_the_same_alerts(seed):
    log = "".join(coqui.glow_run(110, 1000, seed, spoil=troubled))
    kinds = {"nan", "divergence", "spike", "amp-collapse", "gan-collapse", "overfit", "lr", "slowdown", "loader-bound"}
    assert {alert.kind for alert in read(log).alerts} >= kinds
    assert_any_chunking_gives_the_same(log, seed, cuts=[5, 60, 250][seed])

"""Writes made-up text in the shape of Coqui's log, for the demo logs, the tests and the benchmarks."""

import math
import random
from collections.abc import Callable, Iterator, Mapping
from datetime import datetime, timedelta

FOLDER = "/runs/glow_demo-March-01-2026_09+00AM-0000000"
START = datetime(2026, 3, 1, 9)
Values = dict[str, float]


def stamp(seconds: float) -> str:
    return f"{START + timedelta(seconds=seconds):%Y-%m-%d %H:%M:%S}"


def startup(restored: int | None = None) -> str:
    restoring = f" > Restoring from checkpoint_{restored}.pth ...\n > Model restored from step {restored}\n"
    return (
        " > Training Environment:\n | > Backend: Torch\n | > Num. of GPUs: 1\n | > Torch seed: 54321\n"
        f"{restoring if restored is not None else ''}\n > Model has 28610257 parameters\n"
    )


def epoch(number: int, total: int, seconds: float | None = 0, folder: str = FOLDER) -> str:
    """Without `seconds`, it stops short of training."""
    training = "" if seconds is None else f"\n > TRAINING ({stamp(seconds)}) \n"
    return f"\n > EPOCH: {number}/{total}\n --> {folder}\n{training}"


def step(number: int, values: Mapping[str, float | str], place: str = "", seconds: float = 0) -> str:
    """A value given as text is printed as it is; a number gets itself as its running mean."""
    lines = [f"\n   --> TIME: {stamp(seconds)} -- STEP: {place or f'{number}/1000000'} -- GLOBAL_STEP: {number}"]
    for name, value in values.items():
        shown = value if isinstance(value, str) else f"{value:.6g}" + ("" if "_lr" in name else f"  ({value:.6g})")
        lines.append(f"     | > {name}: {shown} ")
    return "\n".join(lines) + "\n"


def evaluation(values: Mapping[str, float]) -> str:
    lines = "".join(f"     | > avg_{name}: {value:.6g} (+0.0)\n" for name, value in values.items())
    return f"\n > EVALUATION \n\n  --> EVAL PERFORMANCE\n{lines}"


def best_model(number: int, folder: str = FOLDER) -> str:
    return f"\n > BEST MODEL : {folder}/best_model_{number}.pth\n"


def checkpoint(number: int, folder: str = FOLDER) -> str:
    return f"\n > CHECKPOINT : {folder}/checkpoint_{number}.pth\n"


def glow_run(
    epochs: int,
    planned_epochs: int,
    seed: int = 0,
    epoch_steps: int = 500,
    print_step: int = 25,
    save_step: int = 2000,
    spoil: Callable[[int, Values], Values] = lambda _, values: values,
) -> Iterator[str]:
    """A Glow-TTS run with a Noam warm-up. `spoil` may change the values of any step."""
    chance, seconds, best = random.Random(seed), 0.0, math.inf

    def losses(number: int, noise: float, gap: float) -> Values:
        fall = 1 / (1 + number / 600)
        likelihood = -0.62 + gap + 1.2 * fall + chance.gauss(0, 0.025 * noise)
        duration = 0.12 + gap / 2 + 1.4 * fall**2 + chance.gauss(0, 0.012 * noise)
        return {"loss": likelihood + duration, "log_mle": likelihood, "loss_dur": duration}

    yield startup()
    for epoch_number in range(epochs):
        yield epoch(epoch_number, planned_epochs, seconds)
        first = epoch_number * epoch_steps
        for number in range(first + -first % print_step, first + epoch_steps, print_step):
            values = losses(number, 1, 0) | {
                "grad_norm": chance.lognormvariate(1.6, 0.25),
                "current_lr": 1e-3 * min((number + 1) / 2000, math.sqrt(2000 / (number + 1))),
                "step_time": round(chance.gauss(0.52, 0.04), 4),
                "loader_time": round(chance.lognormvariate(-4.6, 0.4), 4),
            }
            yield step(number, spoil(number, values), f"{number - first}/{epoch_steps}", seconds)
            seconds += print_step * 0.53
            if number and number % save_step == 0:
                yield checkpoint(number)
        seconds += 20
        done = first + epoch_steps
        means = spoil(done, losses(done, 0.15, 0.06 * done / (done + 5000)))
        yield evaluation(means)
        if means["loss"] < best:
            best = means["loss"]
            yield best_model(done)

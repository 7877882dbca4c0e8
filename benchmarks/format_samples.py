"""One record of each text format, as its trainer prints it. `v` is a falling, noisy loss."""

import json
from collections.abc import Callable
from datetime import datetime, timedelta
from typing import NamedTuple

EPOCH = 1000  # steps
_START = datetime(2025, 1, 1)


class Sample(NamedTuple):
    record: Callable[[int, float], str]
    heading: str = ""
    ending: str = ""


def stamp(step: int) -> str:
    return str(_START + timedelta(seconds=step))


def within(step: int) -> tuple[int, int]:
    """The epoch, from 1, and the batch within it, from 1."""
    return (step - 1) // EPOCH + 1, (step - 1) % EPOCH + 1


def terms(shape: str, names: str, v: float, between: str = ", ") -> str:
    return between.join(shape.format(name, v * (1 + place / 7)) for place, name in enumerate(names.split(",")))


def bar(description: str, count: int, total: int, postfix: str = "", unit: str = "it") -> str:
    return f"\r{description}{100 * count // total:3}%|███▍      | {count}/{total} [01:10<02:20,  1.50{unit}/s{postfix}]"


def coqui(step: int, v: float) -> str:
    """Glow-TTS under today's Trainer: bold headings with a time, and every digit of each value."""
    fields = terms("     | > {0}: {1}  ({1})\n", "current_lr,loss,log_mle,loss_dur,grad_norm", v, "")
    timings = terms("     | > {0}_time: {1:.4f}  ({1})\n", "step,loader", 0.7, "")
    heading = f"TIME: {stamp(step)} -- STEP: {within(step)[1] - 1}/{EPOCH} -- GLOBAL_STEP: {step - 1}"
    return f"\n\x1b[1m   --> {heading}\x1b[0m\n{fields}{timings}"


def paddlespeech(step: int, v: float) -> str:
    losses = terms("{}: {:.6f}", "l1_loss,duration_loss,pitch_loss,energy_loss,loss", v)
    costs = (
        "avg_reader_cost: 0.00040 sec, avg_batch_cost: 0.33000 sec, avg_samples: 64, avg_ips: 193.93939 sequences/sec,"
    )
    return f"[{stamp(step)}] [INFO] [trainer.py:172]  iter: {step}/9000000, Rank: 0, {losses}, {costs}\n"


def vits(step: int, v: float) -> str:
    prefix = f"{stamp(step)},120\tvoice\tINFO\t"
    return f"{prefix}Train Epoch: {within(step)[0]} [5%]\n{prefix}{[*(v * k for k in range(1, 7)), step, 0.0002]}\n"


def rvc(step: int, v: float) -> str:
    losses = terms("{}={:.3f}", "loss_disc,loss_gen,loss_fm,loss_mel,loss_kl", v)
    prefix = f"{stamp(step)},120\tvoice\tINFO\t"
    return f"{prefix}Train Epoch: {within(step)[0]} [5%]\n{prefix}[{step}, 0.0001]\n{prefix}{losses}\n"


def lightning(step: int, v: float) -> str:
    """Each step is drawn twice: when it is counted, and when its metrics are set."""
    epoch, count = within(step)
    return 2 * bar(f"Epoch {epoch - 1}: ", count, EPOCH, f", v_num=0, loss={v:.3f}, mel_loss={v / 2:.3f}")


def f5(step: int, v: float) -> str:
    epoch, count = within(step)
    return 2 * bar(f"Epoch {epoch}/9000: ", count, EPOCH, f", loss={v:.3f}, update={step}", "update")


def styletts2(step: int, v: float) -> str:
    losses = terms("{} Loss: {:.5f}", "Mel,Gen,Disc,Mono,S2S,SLM", v)
    return "INFO:{},120: Epoch [{}/9000], Step [{}/{}], {}\n".format(stamp(step), *within(step), EPOCH, losses)


def parallel_wavegan(step: int, v: float) -> str:
    line = f"{stamp(step)},120 (train:500) INFO: (Steps: {step}) train/{{}}_loss = {{:.4f}}.\n"
    return terms(line, "spectral_convergence,log_stft_magnitude,adversarial,generator,real,fake,discriminator", v, "")


def espnet(step: int, v: float) -> str:
    epoch, batch = within(step)
    losses = terms("{}={:.3f}", "l1_loss,duration_loss,pitch_loss,energy_loss,loss", v)
    return (
        f"[host] {stamp(step)},120 (trainer:779) INFO: {epoch}epoch:train:{batch}-{batch}batch: iter_time=1.000e-04, "
        f"forward_time=0.100, {losses}, backward_time=0.200, optim0_lr0=1.000e-04, train_time=0.400\n"
    )


def cosyvoice(step: int, v: float) -> str:
    values = f"loss {v:.6f} acc 0.300000 lr 0.00001000 grad_norm {v:.6f}"
    return "{},120 DEBUG TRAIN Batch {}/{} {} rank 0\n".format(stamp(step), *within(step), values)


def entry(step: int, v: float) -> dict[str, float]:
    return {"loss": round(v, 4), "grad_norm": v * 3, "learning_rate": 1e-05, "epoch": step / EPOCH}


def huggingface(step: int, v: float) -> str:
    drawn = bar("", step, 9000000)
    return f"{drawn}\r{' ' * 60}\r{entry(step, v)}\n{drawn}"


SAMPLES = {
    "coqui": Sample(coqui),
    "tacotron2": Sample(lambda step, v: f"Train loss {step} {v:.6f} Grad Norm {v * 2:.6f} 1.20s/it\n"),
    "paddlespeech": Sample(paddlespeech),
    "vits": Sample(vits),
    "rvc": Sample(rvc),
    "applio": Sample(
        lambda step, v: (
            f"v | epoch={step} | step={step * 9} | time=10:00:00 | training_speed=0:00:09 | "
            f"lowest_value={v:.3f} (epoch 1 and step 5)\n"
        )
    ),
    "lightning": Sample(lightning),
    "f5": Sample(f5),
    "styletts2": Sample(styletts2),
    "hifigan": Sample(
        lambda step, v: f"Steps : {step}, Gen Loss Total : {v * 30:.3f}, Mel-Spec. Error : {v:.3f}, s/b : 0.500\n"
    ),
    "fastspeech2": Sample(
        lambda step, v: (
            f"Step {step}/9000000, {terms('{} Loss: {:.4f}', 'Total,Mel,Mel PostNet,Pitch,Energy,Duration', v)}\n"
        )
    ),
    "parallelwavegan": Sample(parallel_wavegan),
    "espnet": Sample(espnet),
    "cosyvoice": Sample(cosyvoice),
    "huggingface": Sample(huggingface),
    "huggingface table": Sample(lambda step, v: f"{step}\t{v:.6f}\n", "Step\tTraining Loss\n"),
    "trainer_state.json": Sample(
        lambda step, v: json.dumps(entry(step, v) | {"step": step}, indent=2) + ",\n",
        '{\n  "best_metric": null,\n  "log_history": [\n',
        "{}]}\n",
    ),
    "jsonl": Sample(lambda step, v: json.dumps({"step": step} | entry(step, v)) + "\n"),
    "csv": Sample(
        lambda step, v: f"{step // EPOCH},{step},{v},{v * 3},1e-05,\n", "epoch,step,loss,grad_norm,lr,val_loss\n"
    ),
    "plain": Sample(
        lambda step, v: f"{stamp(step)} step={step} {terms('{}={:.4f}', 'loss,mel,grad_norm', v)} lr=1e-4\n"
    ),
    "tqdm": Sample(lambda step, v: bar("", step, 9000000, f", loss={v:.3f}")),
    "pattern": Sample(lambda step, v: f"#{step} -> {v:.5f}\n"),
}
PATTERN = r"#(?P<step>\d+) -> (?P<loss>\S+)"

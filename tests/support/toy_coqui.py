"""Trains two linear layers with the real Coqui Trainer: python toy_coqui.py OUTPUT_FOLDER

It trains well, waits at step PAUSE_STEP until a file named `go wrong` is in the output folder, and then raises
its learning rate until the loss is NaN. It waits again at step LAST_PAUSE_STEP, for a file named `finish`.
"""

import sys
import time
from dataclasses import dataclass
from pathlib import Path

import torch
from trainer import Trainer, TrainerArgs, TrainerConfig, TrainerModel

PAUSE_STEP, LAST_PAUSE_STEP = 150, 290
OUTPUT = Path(sys.argv[1])


@dataclass
class ToyConfig(TrainerConfig):
    model: str = "toy"


class Toy(TrainerModel):
    def __init__(self):
        super().__init__()
        self.layers = torch.nn.Sequential(torch.nn.Linear(8, 16), torch.nn.Linear(16, 4))
        self.truth = torch.randn(8, 4)

    def forward(self, inputs, *_, **__):
        return self.layers(inputs)

    def train_step(self, batch, criterion, *_):
        outputs = self(batch["inputs"])
        return {"model_outputs": outputs}, {"loss": criterion(outputs, batch["targets"])}

    eval_step = train_step

    def get_criterion(self):
        return torch.nn.MSELoss()

    def get_data_loader(self, config, *_, is_eval=False, **__):
        inputs = torch.randn(64 if is_eval else 50 * config.batch_size, 8)
        samples = [{"inputs": each, "targets": each @ self.truth + torch.randn(4) / 2} for each in inputs]
        return torch.utils.data.DataLoader(samples, config.batch_size)


def steer(trainer):
    step = trainer.total_steps_done
    while (name := {PAUSE_STEP: "go wrong", LAST_PAUSE_STEP: "finish"}.get(step)) and not (OUTPUT / name).exists():
        time.sleep(0.05)
    if step >= PAUSE_STEP:
        optimizer = trainer.optimizer[0] if isinstance(trainer.optimizer, list) else trainer.optimizer
        optimizer.param_groups[0]["lr"] = 0.02 * (step - PAUSE_STEP + 1)


config = ToyConfig(
    epochs=6,
    batch_size=16,
    print_step=2,
    save_step=60,
    save_n_checkpoints=2,
    optimizer="SGD",
    optimizer_params={},
    lr=0.02,
)
torch.manual_seed(0)
Trainer(
    TrainerArgs(),
    config,
    str(OUTPUT),
    model=Toy(),
    train_samples=[0],
    eval_samples=[0],
    callbacks={"on_train_step_start": steer},
    parse_command_line_args=False,
).fit()

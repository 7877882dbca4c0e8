"""Makes the logs in this folder: python demo_logs/make.py"""

import math
from pathlib import Path

from coqui_writer import Values, glow_run

LABEL = "# Made up by demo_logs/make.py. No model was trained.\n"
ONSET, OVERFLOW = 10_600, 11_550
COLAB_CRASH = """\
FP16 Run: False
Dynamic Loss Scaling: True
Distributed Run: False
Warm starting model from checkpoint 'base_voice'
  0%|          | 0/200 [00:00<?, ?it/s]
{epochs}
Starting Epoch: 8 Iteration: 192
---------------------------------------------------------------------------
RuntimeError                              Traceback (most recent call last)
<ipython-input-12-5d1f0c2b7a90> in <cell line: 3>()
----> 3 train(output_directory, log_directory, checkpoint_path, hparams)

/content/voice/model.py in forward(self, inputs)
--> 508         mel_outputs, gate_outputs, alignments = self.decoder(

/usr/local/lib/python3.10/dist-packages/torch/nn/modules/rnn.py in forward(self, input, hx)
-> 1347         ret = _VF.lstm_cell(

RuntimeError: CUDA out of memory. Tried to allocate 58.00 MiB (GPU 0; 14.75 GiB total capacity)
"""


def go_wrong(step: int, values: Values) -> Values:
    if step < ONSET:
        return values
    growth = math.expm1((step - ONSET) / 500) / 5
    losses = {"loss": 1.0, "log_mle": 0.7, "loss_dur": 0.3}
    spoiled = {name: math.nan if step >= OVERFLOW else values[name] + share * growth for name, share in losses.items()}
    if "grad_norm" in values:
        spoiled["grad_norm"] = 0 if step >= OVERFLOW else values["grad_norm"] * (1 + 6 * growth)
    return values | spoiled


def colab_epoch(number: int) -> str:
    steps = (number + 1) * 24
    return (
        f"\nStarting Epoch: {number} Iteration: {steps - 24}\n"
        f"Epoch: {number} Validation loss {steps}: {0.24 + 0.3 / (1 + number):9f}  Time: 2.4m LR: 0.000300\n"
        f"Saving model and optimizer state at iteration {steps} to /content/drive/MyDrive/voice/model\n"
    )


def made_logs() -> dict[str, str]:
    logs = {
        "healthy.txt": "".join(glow_run(16, 16, seed=1)),
        "diverging.txt": "".join(glow_run(24, 200, seed=2, spoil=go_wrong)),
        "colab-crash.txt": COLAB_CRASH.format(epochs="".join(map(colab_epoch, range(8)))),
    }
    return {name: LABEL + text for name, text in logs.items()}


if __name__ == "__main__":
    for file_name, content in made_logs().items():
        Path(__file__).with_name(file_name).write_text(content, "utf-8", newline="\n")

"""Coqui's Trainer in every version, and Mozilla TTS before it."""

from ttslog.trainer import Schedule, Trainer, Wording
from ttslog.trainers.coqui.config import read_settings
from ttslog.trainers.coqui.models import identify, role
from ttslog.trainers.coqui.reader import CoquiReader

TRAINER = Trainer(
    name="coqui",
    title="Coqui",
    reader=CoquiReader,
    signature=(
        r"> +(?:Training Environment:|Using CUDA: |EPOCH: \d+/\d|EVAL PERFORMANCE|Step:\d+/\d+ +GlobalStep:"
        r"|(?:TIME: .{19} -- )?STEP: \d+/\d+ -- GLOBAL_STEP)"
    ),
    log_names=("trainer_0_log.txt",),
    checkpoint_names=("checkpoint_[0-9]*.pth*", "best_model*.pth*"),
    config_name="config.json",
    read_settings=read_settings,
    default_schedule=Schedule("NoamLR", 1e-3, {"warmup_steps": 4000}, per_epoch=True),
    role=role,
    identify=identify,
    wording=Wording(
        restore_flag="--restore_path {path}",
        after_restore=(
            "That starts a new run folder at epoch 0 with the learning-rate schedule reset; the step count "
            "restarts at 0 from Trainer 0.3.0 and goes on before it. Do not use --continue_path, which loads "
            "the newest checkpoint."
        ),
        full_precision="set mixed_precision=False",
        schedule_per_step="set scheduler_after_epoch=False",
        schedule_per_epoch="set scheduler_after_epoch=True",
        stale_best='it follows a mean of the generator and discriminator losses; try target_loss="{headline}"',
    ),
)

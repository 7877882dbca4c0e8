"""Which model a Coqui log is of, and what its metrics are for."""

import re
from collections.abc import Collection

from ttslog.roles import Role, role_by_name
from ttslog.trainer import Model, Settings, first_loss

# The first row whose telltale metric is in the log wins: (telltale, model, headline).
_MODELS = (
    ("loss_mel_ce", "XTTS", "loss_mel_ce"),
    ("loss_kl", "VITS", "loss_mel"),
    ("loss_mel", None, "loss_mel"),
    ("G_l1_spec_loss", "HiFi-GAN", "G_l1_spec_loss"),
    ("G_subband_stft_loss_mg", "Multi-band MelGAN", "G_stft_loss_mg"),
    ("G_stft_loss_mg", "GAN vocoder", "G_stft_loss_mg"),
    ("log_mle", "Glow-TTS", "loss"),
    ("postnet_loss", "Tacotron", "loss"),
    ("PostnetLoss", "Tacotron", "PostnetLoss"),
    ("loss_pitch", "FastPitch", "loss"),
    ("avg_spec_batch_occupancy", "Overflow", "loss"),
)
_CONFIG_NAMES = {
    "delightful_tts": "Delightful-TTS",
    "fast_pitch": "FastPitch",
    "fast_speech": "FastSpeech",
    "glow_tts": "Glow-TTS",
    "hifigan": "HiFi-GAN",
    "multiband_melgan": "Multi-band MelGAN",
    "overflow": "Overflow",
    "tacotron": "Tacotron",
    "tacotron2": "Tacotron2",
    "vits": "VITS",
    "xtts": "XTTS",
}
_OPTIMIZER_TOTAL = re.compile(r"loss_\d+|G_loss")


def identify(names: Collection[str], settings: Settings) -> Model:
    name, headline = next((row[1:] for row in _MODELS if row[0] in names), (None, None))
    if settings.model:
        name = _CONFIG_NAMES.get(settings.model, settings.model)
    return Model(name, headline if headline in names else first_loss(names, role))


def role(name: str) -> Role:
    if name == "log_mle":
        return Role.LOSS
    # Which optimizer is the discriminator's changed between versions, so neither total is expected to fall.
    return Role.ADVERSARIAL if _OPTIMIZER_TOTAL.fullmatch(name) else role_by_name(name)

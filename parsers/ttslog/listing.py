"""A list of a checkpoint's keys, which people take for a log. The keys tell which model it is."""

import re

_FEWEST_KEYS = 10
_SHARE_OF_LINES = 0.6
_KEY = (
    r"(?m)^\W{0,9}([A-Za-z_]\w{0,80}(?:\.\w{1,80}){1,20})(?:\W{0,9}|[\s:'\"]+(?:torch\.Size)?[(\[][\d, ()\[\]]{0,60})$"
)
# The first model that has all of its parts wins: the model, its parts, and the log that its own trainer writes.
_MODELS = (
    ("FastSpeech2", ("duration_predictor.", "pitch_predictor.", "energy_predictor."), "train/log.txt"),
    ("VITS", ("enc_p.", "enc_q.", "flow."), "train.log"),
    ("XTTS", ("gpt.", "mel_head."), "trainer_0_log.txt"),
    ("Tacotron2", ("attention_rnn.", "postnet."), None),
    ("HiFi-GAN", ("conv_pre.", "resblocks."), None),
    ("Parallel WaveGAN", ("upsample_net.", "conv_layers."), None),
)
_SPEAKER_TABLES = ("spk_embedding_table.", "speaker_emb", "emb_g.")


def describe_listing(text: str) -> str | None:
    """What it is and what to open instead, or None if `text` is no such list."""
    keys = re.findall(_KEY, text)
    lines = len(re.findall(r"(?m)^[^\w\n]*\w", text))
    if len(keys) < max(_FEWEST_KEYS, _SHARE_OF_LINES * lines):
        return None
    joined = "\n".join(keys)
    model, log = next(((name, log) for name, parts, log in _MODELS if all(p in joined for p in parts)), (None, None))
    kind = "checkpoint"
    if "main_params" in text:
        kind, log = "snapshot from PaddleSpeech", "worker_0.log"
    speakers = "multi-speaker" if any(table in joined for table in _SPEAKER_TABLES) else None
    layers = [
        f"{len(numbers)} {part}"
        for part in ("encoder", "decoder")
        if (numbers := set(re.findall(rf"\b{part}\.(?:encoders|decoders|\w*layers|layer_stack)\.(\d+)\.", joined)))
    ]
    what = " ".join(filter(None, (speakers, model, kind))) + (f", {' and '.join(layers)} layers" if layers else "")
    instead = f"{log} in the run's output folder" if log else "the run's folder, or the trainer's saved console output,"
    return f"not a log but a list of a checkpoint's keys ({what}). It holds no losses: open {instead} instead"

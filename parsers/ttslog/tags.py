"""Metric names that say their own split, such as `val_loss`, `loss/train` or `EvalStats/avg_loss`."""

import re
from functools import lru_cache

from ttslog.events import Split
from ttslog.roles import words_of

EVAL_WORDS = r"eval|evaluation|val|valid|validation|dev|cv"
_SPLIT_WORD = rf"(?i)(?:^|(?<=[/_. -]))(?:(train|training)|{EVAL_WORDS})(?:[/_. -]|$)"
_COQUI_GROUPS: dict[str, tuple[Split, str, str]] = {
    "TrainIterStats": ("train", "", ""),
    "TrainEpochStats": ("train", "avg_", "epoch_avg_"),
    "EvalStats": ("eval", "avg_", ""),
}
_SYNONYMS = {"learning": "lr", "rate": "lr", "d": "disc", "discriminator": "disc", "g": "gen", "generator": "gen"}
_QUALIFIERS = {"avg", "epoch", "step", "current"}


@lru_cache(4096)
def sort_tag(tag: str) -> tuple[Split | None, str]:
    """The split, if the tag says, and the name without it, so that a train and an eval curve pair up."""
    group, _, name = tag.partition("/")
    if group in _COQUI_GROUPS:
        split, old, new = _COQUI_GROUPS[group]
        return split, new + name.removeprefix(old) if name.startswith(old) else name
    found = re.search(_SPLIT_WORD, tag)
    if found is None:
        return ("eval" if "test" in words_of(tag) else None), tag
    name = (tag[: found.start()] + tag[found.end() :]).strip("/_. -")
    # Lightning logs each metric twice: what counts is the step's value in training, and the mean in validation.
    name = re.sub(r"(?<=.)[/_]step$" if found[1] else r"(?<=.)[/_]epoch$", "", name)
    return ("train" if found[1] else "eval"), re.sub(r"/epoch$", "_epoch", name) or tag


def is_per_eval_batch(tag: str) -> bool:
    """Lightning's values for single validation batches, which it numbers with a count of their own."""
    return tag.endswith("_step") and sort_tag(tag)[0] == "eval"


@lru_cache(4096)
def gist(name: str) -> frozenset[str]:
    """What is left of a name without its spelling: the same for `Mel Loss` and `avg_loss_mel`."""
    words = words_of(name)
    timed = words[-2:] if "time" in words[-1:] else []  # an epoch's time is not a step's
    return frozenset({_SYNONYMS.get(word, word) for word in words} - _QUALIFIERS).union(timed)

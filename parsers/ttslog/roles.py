"""What a metric is for. Rules and panes ask for roles, never for names."""

import re
from enum import Enum
from functools import cache


class Role(Enum):
    LOSS = "a loss that should fall: reconstruction, likelihood, duration"
    ADVERSARIAL = "a term of a GAN's contest, or a sum that includes one; it need not fall"
    DISCRIMINATOR = "the discriminator's whole loss"
    LEARNING_RATE = "learning rate"
    GRAD_NORM = "gradient norm"
    LOSS_SCALE = "the fp16 loss scale"
    STEP_TIME = "seconds of computing per step"
    LOADER_TIME = "seconds of waiting for data per step"
    OTHER = "anything else"


DERIVED_STEP_TIME = "derived_step_time"  # worked out from a clock, not printed
DERIVED_COMPUTE_TIME = "derived_compute_time"  # the printed step time, less the wait for data that it includes
LOSS_ROLES = frozenset({Role.LOSS, Role.ADVERSARIAL, Role.DISCRIMINATOR})

# Matched in order against the name's lower-case words, joined by single spaces.
_BY_WORDS = (
    (r"\blr\d*\b|learning rate", Role.LEARNING_RATE),
    (r"grad(ient)? norm", Role.GRAD_NORM),
    (r"amp scaler|loss scale", Role.LOSS_SCALE),
    (r"step tim(e|ing)|compute time|^s b$", Role.STEP_TIME),
    (r"loader time|^(data time|iter time|avg reader cost)$", Role.LOADER_TIME),
    (r"^generator (mel|kl|dur|pitch|energy) loss$|^mel (spec )?error$", Role.LOSS),
    (r"^(loss g( total| \d+)?|g loss)$", Role.ADVERSARIAL),
    (r"^(loss (d|disc|discriminator)( all| total)?|(d|disc|discriminator) loss)$", Role.DISCRIMINATOR),
    (r"^(?=.*loss).*\b(d|disc\w*|gen\w*|gan|adv\w*|feat\w*|fm|fake|real)\b", Role.ADVERSARIAL),
    (r"loss", Role.LOSS),
)


def words_of(name: str) -> list[str]:
    return re.findall(r"[a-z0-9]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower())


@cache
def role_by_name(name: str) -> Role:
    """The role that a name of this kind has in most trainers."""
    words = " ".join(words_of(name))
    return next((role for pattern, role in _BY_WORDS if re.search(pattern, words)), Role.OTHER)

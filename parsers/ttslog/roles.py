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


LOSS_ROLES = frozenset({Role.LOSS, Role.ADVERSARIAL, Role.DISCRIMINATOR})

# Matched in order against the name's lower-case words, joined by single spaces.
_BY_WORDS = (
    (r"\blr\b|learning rate", Role.LEARNING_RATE),
    (r"grad norm", Role.GRAD_NORM),
    (r"amp scaler|loss scale", Role.LOSS_SCALE),
    (r"step time", Role.STEP_TIME),
    (r"loader time", Role.LOADER_TIME),
    (r"^(loss (d|disc|discriminator)( all| total)?|(d|disc|discriminator) loss)$", Role.DISCRIMINATOR),
    (r"^(?=.*loss).*\b(d|disc\w*|gen\w*|gan|adv\w*|feat\w*|fm|fake|real)\b", Role.ADVERSARIAL),
    (r"loss", Role.LOSS),
)


@cache
def role_by_name(name: str) -> Role:
    """The role that a name of this kind has in most trainers."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name)
    words = " ".join(re.findall(r"[a-z0-9]+", spaced.lower()))
    return next((role for pattern, role in _BY_WORDS if re.search(pattern, words)), Role.OTHER)

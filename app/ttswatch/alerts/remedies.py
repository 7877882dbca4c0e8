"""Advice that several rules share."""

from ttslog.events import Topic
from ttslog.roles import Role
from ttswatch.run.run import Run


def uses_mixed_precision(run: Run) -> bool | None:
    if run.first(Role.LOSS_SCALE) or run.main.notes[Topic.LOSS_SCALE]:
        return True
    return run.settings.mixed_precision


def for_overflow(run: Run) -> str:
    """The setting to change first after a NaN."""
    full_precision = run.trainer.wording.full_precision
    match uses_mixed_precision(run):
        case True:
            return f"First {full_precision}; if it comes back, lower the learning rate."
        case False:
            return "First lower the learning rate; if it comes back, look for a silent, clipped or mislabelled clip."
        case _:
            return f"If the run uses mixed precision, first {full_precision}; otherwise lower the learning rate."

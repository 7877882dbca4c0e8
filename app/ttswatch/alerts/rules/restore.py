"""A run that starts from less than its owner thinks."""

import shlex
from collections.abc import Iterator

from ttslog.events import Outcome, Topic
from ttswatch.alerts.alert import Alert, Severity
from ttswatch.alerts.rule import Rule
from ttswatch.run.log import Log
from ttswatch.run.state import RunState

_FEW_LAYERS = 2 / 3  # released VITS weights lack the discriminator, a quarter of the layers
_FRESH_START = 0.1  # of the checkpoint's step


class Restore(Rule):
    def alerts(self, state: RunState) -> Iterator[Alert]:
        log = state.run.main
        for launch in range(len(log.launches)):
            rows = log.rows("train", launch)
            step = int(log.tables["train"].steps[rows.start]) if rows else None
            found = _few_layers(log, launch) or (step is not None and _from_scratch(state, launch, step))
            if found:
                position = log.launches[launch].position
                yield Alert("restore", Severity.WARNING, Severity.WARNING, launch, position, step, step, *found)


def _few_layers(log: Log, launch: int) -> tuple[str, str] | None:
    for note in log.notes_of(launch, Topic.LAYERS_RESTORED):
        restored, total = note.numbers
        if restored < _FEW_LAYERS * total:
            missing = [each.text for each in log.notes_of(launch, Topic.LAYER_MISSING)]
            return (
                f"Only {restored:,.0f} of {total:,.0f} layers were restored, so much of the model starts from scratch"
                + (f" ({missing[0]} is the first that does not fit)." if missing else "."),
                "Use the config that the checkpoint was trained with.",
            )
    return None


def _from_scratch(state: RunState, launch: int, step: int) -> tuple[str, str] | None:
    log = state.run.main
    if launch != len(log.launches) - 1 or log.notes_of(launch, Topic.RESTORED):
        return None
    path = state.seen.earlier_checkpoint if launch == 0 else None
    if launch and state.outcome(launch - 1) is not Outcome.FINISHED:
        start = log.launches[launch].position
        earlier = [each for each in state.checkpoints if (each.position or start) < start and each.exists is not False]
        path = earlier[-1].path if earlier and step < _FRESH_START * earlier[-1].step else None
    if path is None:
        return None
    flag = state.run.trainer.wording.restore_flag
    return (
        "Training started again from scratch, although the unfinished run before it had left a checkpoint.",
        f"If that was not meant, stop and restart with {(flag or '{path}').format(path=shlex.quote(path))}",
    )

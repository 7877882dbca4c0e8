"""No room for the next checkpoints."""

from ttswatch.alerts.alert import Severity
from ttswatch.alerts.rules.observed_rule import ObservedRule, Trouble
from ttswatch.run.phrases import size
from ttswatch.run.state import RunState, Status

_SAVES_AHEAD = 3  # a best model is written twice, and the old files go only afterwards
_SAVING_SECONDS = 10


class Disk(ObservedRule):
    kind = "disk"

    def trouble(self, state: RunState) -> Trouble | None:
        folder = state.seen.folder
        if not folder or folder.free_bytes is None or not folder.checkpoints or state.status is not Status.RUNNING:
            return None
        free, needed = folder.free_bytes, max(file.size for file in folder.checkpoints.values())
        if free >= _SAVES_AHEAD * needed:
            return None
        # In the middle of a save the space dips, until the trainer deletes the file that it replaces.
        saving = any(abs(state.seen.now - file.modified) < _SAVING_SECONDS for file in folder.checkpoints.values())
        return (
            Severity.CRITICAL if free < needed and not saving else Severity.WARNING,
            f"{size(free)} is free where the run is saved, and a checkpoint takes {size(needed)}.",
            "Free some space now: a save that fails ends the run. On Google Drive, empty the bin too.",
        )

"""What `load` and the live watcher share."""

from ttslog.events import UnreadableError
from ttslog.trainer import Trainer
from ttslog.trainers import TRAINERS
from ttswatch.monitor.snapshot import Snapshot
from ttswatch.output.facts import facts
from ttswatch.run.phrases import plain


def one_line(snapshot: Snapshot) -> str:
    """Stands for the charts in a saved notebook, which may be read as a log in turn, so it quotes no log text."""
    alert = snapshot.verdict.alert
    parts = (snapshot.state.status.value, facts(snapshot.state).step, alert.heading if alert else "no trouble")
    return plain(f"ttswatch: {snapshot.name}: {', '.join(filter(None, parts))}")


def trainer_named(name: str | None) -> Trainer | None:
    if name is not None and name not in TRAINERS:
        raise UnreadableError(f"unknown format; known are {', '.join(sorted(TRAINERS))}")
    return TRAINERS[name] if name else None

"""Letters that the tokenizer drops, so that the model hears sounds with no text for them."""

from collections.abc import Iterator

from ttslog.events import Topic
from ttswatch.alerts.alert import Alert, Severity
from ttswatch.alerts.rule import Rule
from ttswatch.run.state import RunState

_FEWEST_LETTERS = 3  # each is reported once per process; punctuation and a stray letter or two are routine
_MOST_SHOWN = 20


class DiscardedCharacters(Rule):
    def alerts(self, state: RunState) -> Iterator[Alert]:
        log = state.run.main
        if not log.notes[Topic.DISCARDED_CHARACTER]:
            return
        for launch in range(len(log.launches)):
            notes = [note for note in log.notes_of(launch, Topic.DISCARDED_CHARACTER) if note.text.isalpha()]
            letters = list(dict.fromkeys(note.text for note in notes))
            if len(letters) >= _FEWEST_LETTERS:
                shown = " ".join(letters[:_MOST_SHOWN]) + " …" * (len(letters) > _MOST_SHOWN)
                message = f"{len(letters)} different letters are missing from the vocabulary and are discarded: {shown}"
                advice = (
                    "Try adding them to the config's characters, or fixing the cleaner; then rebuild the phoneme cache."
                )
                position, warning = notes[0].position, Severity.WARNING
                step = log.step_at(position)
                yield Alert("data", warning, warning, launch, position, step, step, message, advice)

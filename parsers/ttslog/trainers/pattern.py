"""A format that the user describes with a regex."""

import re
from typing import Any

from ttslog.events import UnreadableError
from ttslog.lines import time_in
from ttslog.rows import STEP_NAMES, EveryLineReader
from ttslog.trainer import Trainer

_EXAMPLE = r"as in 'step (?P<step>\d+) loss (?P<loss>\S+)'"
_NOT_METRICS = {*STEP_NAMES, "global_step", "epoch", "split", "time", "total_steps"}
_LONGEST_SEARCHED = 4096
_PART_OF_A_NUMBER = r"[\w.+-]*\Z"


def trainer_for_pattern(regex: str) -> Trainer:
    """Each named group is a metric, except `step`, `epoch`, `total_steps`, `split` and `time`."""
    try:
        pattern = re.compile(regex)
    except (re.error, OverflowError, RecursionError) as error:
        raise UnreadableError(f"--pattern is not a regular expression: {error}") from None
    keys = tuple(pattern.groupindex)
    if not set(keys) - _NOT_METRICS:
        raise UnreadableError(f"--pattern needs a named group for a metric, {_EXAMPLE}")

    class PatternReader(EveryLineReader):
        def parse(self, line: str) -> tuple[Any, ...] | None:
            text = line.rstrip("\n")[:_LONGEST_SEARCHED]
            found = pattern.search(text)
            if not found or (len(line) != len(text) + 1 and re.match(_PART_OF_A_NUMBER, text[found.end() :])):
                return None
            return keys, [found[key] for key in keys], time_in(text)

    return Trainer("pattern", "Your pattern", PatternReader)

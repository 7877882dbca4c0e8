"""Fuzzes every parser, and the rules and reports behind them: make fuzz. Options go to libFuzzer.

A finding is saved as crash-HASH in the current folder. `python tests/fuzz.py FILE` runs it again.
"""

import json
import sys
import tempfile
import warnings
from pathlib import Path

import atheris

sys.path[:0] = [str(Path(__file__).parents[1] / folder) for folder in ("demo_logs", "benchmarks")]
with atheris.instrument_imports(include=["ttslog"]):
    from format_samples import SAMPLES
    from support import event_files, logs
    from support.trainer_logs import LOGS
    from support.watching import read, report
    from ttslog.parser import TextParser
    from ttswatch.output.summary import summary
    from ttswatch.run.log import Log

LIMITS = "-timeout=5", "-malloc_limit_mb=500", "-rss_limit_mb=8000"  # atheris itself grows by megabytes a second


def seeds():
    crash = logs.KEPT + logs.traceback("ValueError: no", ("a.py", 1, "f"))
    coqui = logs.demo("diverging.txt")
    texts = [*LOGS.values(), logs.demo("colab-crash.txt"), coqui[:1200] + crash, coqui[-1500:]]
    texts += [each.heading + each.record(1, 2.0) + each.record(2, 1.0) + each.ending for each in SAMPLES.values()]
    texts.append(json.dumps({"cells": [{"outputs": [{"output_type": "stream", "text": LOGS["hifigan"]}]}]}))
    events = [event_files.scalar(1, "loss", 1), event_files.tensor(2, "val/loss", 2), event_files.audio(2, 200)]
    return [*(text.encode() for text in texts), event_files.OPENING + b"".join(events)]


def records_of(*pieces):
    parser, log = TextParser(), Log()
    for piece in pieces:
        log.apply(parser.feed(piece))
    log.apply(parser.peek())
    return [
        (table.steps.tolist(), {name: table.column(name).values.tobytes() for name in table.names})
        for table in log.tables.values()
    ]


def try_one(data):
    snapshot = read(data)
    report(snapshot)
    summary(snapshot)
    if not snapshot.state.seen.problem:
        assert records_of(data) == records_of(data[: len(data) // 2], data[len(data) // 2 :])


if __name__ == "__main__":
    warnings.simplefilter("error", RuntimeWarning)
    with tempfile.TemporaryDirectory() as corpus:
        for number, seed in enumerate(seeds()):
            Path(corpus, str(number)).write_bytes(seed)
        again = any(not argument.startswith("-") for argument in sys.argv[1:])
        atheris.Setup([*sys.argv, *LIMITS, *([] if again else [corpus])], try_one)
        atheris.Fuzz()

"""Options and wiring. A trainer's output is made safe first; everything slow is imported after that."""

import argparse
import contextlib
import os
import stat
import sys
from collections.abc import Sequence

from ttswatch.cli.options import parse
from ttswatch.cli.telling import INTERRUPTED, UNUSABLE, complain, tell
from ttswatch.cli.tuning import tune


def main(arguments: Sequence[str] | None = None) -> int:
    options = _parse_without_harm(list(sys.argv[1:] if arguments is None else arguments))
    if options.version:
        from importlib.metadata import version

        print(f"ttswatch {version('ttswatch')}")
        return 0
    try:
        if options.command and not options.test_alert:
            from ttswatch.cli.wrapped import run_wrapped

            return run_wrapped(options)
        return _run(options)
    except KeyboardInterrupt:
        return INTERRUPTED
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0


def _parse_without_harm(arguments: list[str]) -> argparse.Namespace:
    """A mistyped option must not close the pipe that a trainer is writing to."""
    try:
        return parse(arguments)
    except SystemExit as leaving:
        with contextlib.suppress(OSError):
            if leaving.code and "-" in arguments and stat.S_ISFIFO(os.fstat(0).st_mode):
                from ttswatch.sources.capture import capture_pipe

                tell(capture_pipe(0).goes_on())
        raise


def _run(options: argparse.Namespace) -> int:
    from ttswatch.sources.capture import capture_if_pipe

    pipes = {}
    for name in options.sources:
        try:
            pipes[name] = capture_if_pipe(name)
        except OSError as error:
            complain(name, (error.strerror or "unreadable").lower())
            return UNUSABLE
    tune()
    from ttswatch.cli.watching import run_sources

    return run_sources(options, pipes)

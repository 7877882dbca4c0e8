"""The command line. Reading it loads nothing slow."""

import argparse
import math
from collections.abc import Iterator, Sequence
from typing import NoReturn

from ttswatch.cli.telling import without_secrets
from ttswatch.output import URLS_VARIABLE

REPORTS = ("summary", "json", "csv", "html")
_DEFAULT_GRACE = 300.0


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        super().error(without_secrets(message))


class _TrainerNames:
    """Loads the parsers only if a name is given, or help is asked for."""

    def __iter__(self) -> Iterator[str]:
        from ttslog.trainers import TRAINERS

        return iter(sorted(TRAINERS))


def _seconds(text: str) -> float:
    try:
        if 0 <= (seconds := float(text)) < math.inf:
            return seconds
    except ValueError:
        pass
    raise argparse.ArgumentTypeError("must be a number of seconds, such as 300")


def build_parser() -> argparse.ArgumentParser:
    parser = _Parser(
        prog="ttswatch",
        usage="%(prog)s [options] [SOURCE ...]\n       %(prog)s [options] -- COMMAND ...",
        description="A live terminal monitor for text-to-speech training. After --, it starts the trainer itself.",
        epilog="Exit status: 0; 1 if a report or --plain ends with a critical alert active; 2 for unusable input. "
        "After --, the trainer's own once it has ended.",
    )
    parser.add_argument(
        "sources",
        nargs="*",
        metavar="SOURCE",
        help="a run folder, a folder of runs, a log file, a notebook, - for a pipe, host:path, "
        "ssh://user@host:port/path or slurm:JOBID (default: this folder)",
    )
    parser.add_argument("--demo", action="store_true", help="replay a bundled run that goes wrong")
    parser.add_argument("--version", action="store_true", help="print the version, and exit")

    output = parser.add_argument_group("instead of the dashboard").add_mutually_exclusive_group().add_argument
    output("--plain", action="store_true", help="follow as lines of text (the default without a terminal)")
    output("--summary", action="store_true", help="print what is there now as text, and exit")
    output("--json", action="store_true", help="the same as JSON, one line per run")
    output("--csv", metavar="FILE", help="write every value, one to a row; - is stdout")
    output("--html", metavar="FILE", help="write one self-contained page; - is stdout")

    reach = parser.add_argument_group("reaching someone who is not looking").add_argument
    reach("--notify", action="append", metavar="URL", help=f"an Apprise URL; may be repeated (or ${URLS_VARIABLE})")
    reach("--on-alert", metavar="CMD", help="a shell command, which gets the alert as JSON on stdin")
    reach("--notify-on", action="append", metavar="WHAT", help="also send these: warnings, endings, or both with a ,")
    reach("--test-alert", action="store_true", help="try every channel, and exit")

    save = parser.add_argument_group("saving the run and the bill").add_argument
    save("--keep-good", action="store_true", help="hold the last two healthy checkpoints beside the run")
    save("--stop-on-divergence", action="store_true", help="keep a good checkpoint, then stop a ruined training")
    save("--grace", type=_seconds, metavar="SECONDS", help=f"before it is stopped (default: {_DEFAULT_GRACE:g})")

    reading = parser.add_argument_group("reading").add_mutually_exclusive_group().add_argument
    reading("--format", choices=_TrainerNames(), metavar="NAME", help="skip detection: %(choices)s")
    reading("--pattern", metavar="REGEX", help="read any other log: each named group is a metric, and step the step")

    display = parser.add_argument_group("display").add_argument
    display("--ascii", action="store_true", help="draw with ASCII only")
    display("--no-bell", action="store_true", help="never ring")
    return parser


def parse(arguments: Sequence[str]) -> argparse.Namespace:
    """Adds `command`, all that follows `--`, and `report`, the name of the one that was asked for."""
    own = list(arguments[: arguments.index("--")] if "--" in arguments else arguments)
    parser = build_parser()
    options = parser.parse_intermixed_args(own)
    options.command = list(arguments[len(own) + 1 :])
    options.report = next((name for name in REPORTS if getattr(options, name) not in (None, False)), None)
    follows = options.notify or options.on_alert or options.notify_on or options.stop_on_divergence
    for mistaken, message in (
        ("--" in arguments and not options.command, "-- must be followed by the command that trains"),
        (options.demo and (options.sources or options.command), "--demo takes no source"),
        (options.command and options.sources, "give a source or a command after --, not both"),
        (options.sources.count("-") > 1, "there is only one pipe to read"),
        ("" in options.sources, "a source is empty"),
        (options.report and follows, f"--{options.report} reports once and exits, so it neither notifies nor stops"),
        (options.stop_on_divergence and not options.command, "--stop-on-divergence needs a trainer started after --"),
        (options.grace is not None and not options.stop_on_divergence, "--grace belongs to --stop-on-divergence"),
    ):
        if mistaken:
            parser.error(message)
    if options.stop_on_divergence and options.grace is None:
        options.grace = _DEFAULT_GRACE
    return options

"""Options and wiring. Heavy modules are imported where they are needed, so that reports start quickly."""

import argparse
import os
import sys
from collections.abc import Sequence
from contextlib import ExitStack

from ttslog.events import UnreadableError
from ttslog.trainers import TRAINERS
from ttswatch.monitor.monitor import Monitor
from ttswatch.run.phrases import plain
from ttswatch.sources.choose import open_source

CRITICAL, UNUSABLE, INTERRUPTED = 1, 2, 130


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="ttswatch",
        description="A live terminal monitor for text-to-speech training.",
        epilog="Exit status: 0; 1 if a report finds a critical alert active; 2 for unusable input.",
    )
    parser.add_argument(
        "sources",
        nargs="*",
        metavar="SOURCE",
        help="a run folder, a folder of runs, a log file, a notebook, or - for a pipe (default: this folder)",
    )
    parser.add_argument("--demo", action="store_true", help="replay a bundled run that goes wrong")
    reports = parser.add_mutually_exclusive_group()
    reports.add_argument("--summary", action="store_true", help="print what is there now as text, and exit")
    reports.add_argument("--json", action="store_true", help="the same as JSON, one line per run")
    parser.add_argument("--keep-good", action="store_true", help="hold the last two healthy checkpoints beside the run")
    parser.add_argument("--no-bell", action="store_true", help="never ring")
    parser.add_argument("--format", choices=sorted(TRAINERS), metavar="NAME", help="skip detection: %(choices)s")
    parser.add_argument("--version", action="store_true", help="print the version, and exit")
    return parser


def main(arguments: Sequence[str] | None = None) -> int:
    parser = build_parser()
    options = parser.parse_intermixed_args(arguments)
    if options.version:
        from importlib.metadata import version

        print(f"ttswatch {version('ttswatch')}")
        return 0
    if options.demo and options.sources:
        parser.error("--demo takes no source")
    live = sys.stdout.isatty() and not (options.summary or options.json)
    if live and len(options.sources) > 1:
        parser.error("the dashboard takes one source")
    try:
        names = [None] if options.demo else options.sources or ["."]
        return max(_run(name, options, live) for name in names)
    except KeyboardInterrupt:
        return INTERRUPTED
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0


def _run(name: str | None, options: argparse.Namespace, live: bool) -> int:
    with ExitStack() as stack:
        try:
            source = open_source(name, live)
            stack.callback(lambda: _tell(source.close()))
            monitor = Monitor(source, TRAINERS.get(options.format))
            return _watch(monitor, options) if live else _report(monitor, options)
        except UnreadableError as error:
            _tell(f"ttswatch: {name or 'demo'}: {error}")
            return UNUSABLE


def _report(monitor: Monitor, options: argparse.Namespace) -> int:
    from ttswatch.output.json_report import json_report
    from ttswatch.output.summary import summary

    snapshot = monitor.report()
    monitor.close()
    text = json_report(snapshot) if options.json else summary(snapshot)
    sys.stdout.buffer.write(f"{text}\n".encode(sys.stdout.encoding, "replace"))
    sys.stdout.flush()
    if options.keep_good:
        from ttswatch.output.keep_good import keep_good

        _tell(keep_good(snapshot))
    return CRITICAL if snapshot.health == "critical" else 0


def _watch(monitor: Monitor, options: argparse.Namespace) -> int:
    from ttswatch.output.companions import Companions
    from ttswatch.output.keep_good import Keeper
    from ttswatch.tui.start import show_dashboard

    monitor.refuse_unreadable()
    return show_dashboard([monitor], Companions(Keeper(always=options.keep_good)), bell=not options.no_bell)


def _tell(message: str | None) -> None:
    if message:
        print(plain(message), file=sys.stderr)

"""`--summary`, `--json`, `--csv` and `--html`: read what is there, report, exit."""

import sys
from collections.abc import Iterable, Iterator
from contextlib import closing

from ttslog.events import UnreadableError
from ttswatch.cli.settings import Settings
from ttswatch.cli.telling import CRITICAL, UNUSABLE, complain, tell
from ttswatch.monitor.monitor import Monitor
from ttswatch.monitor.reading import explain
from ttswatch.monitor.snapshot import Snapshot
from ttswatch.output.lines import write_lines
from ttswatch.sources.source import Source


def report(sources: Iterable[Source], settings: Settings) -> int:
    """A run that cannot be read does not hide the others."""
    options, statuses = settings.options, [0]
    snapshots = (snapshot for source in sources for snapshot in _read(source, settings, statuses))
    if options.json:
        from ttswatch.output.json_report import json_report

        for snapshot in snapshots:
            write_lines(sys.stdout, [json_report(snapshot)])
    elif options.summary:
        from ttswatch.output.summary import summary

        for index, snapshot in enumerate(snapshots):
            write_lines(sys.stdout, [""] * (index > 0) + summary(snapshot).split("\n"), settings.preferences.ascii)
    elif everything := list(snapshots):
        try:
            _write_file(everything, options.csv, options.html)
        except UnreadableError as error:
            complain(error)
            return UNUSABLE
    return max(statuses)


def _write_file(snapshots: list[Snapshot], csv: str | None, html: str) -> None:
    if csv is not None:
        from ttswatch.output.csv_report import write_csv

        write_csv(snapshots, csv)
    else:
        from ttswatch.output.html_report import write_html

        write_html(snapshots, html)


def _read(source: Source, settings: Settings, statuses: list[int]) -> Iterator[Snapshot]:
    try:
        runs = source.every_run()
    except (OSError, UnreadableError) as error:
        complain(source.label, explain(error))
        statuses.append(UNUSABLE)
        return
    unreadable = 0
    for run in runs:
        try:
            with closing(Monitor(run, settings.trainer)) as monitor:
                snapshot = monitor.report()
        except UnreadableError as error:
            complain(source.label if len(runs) == 1 else run.label, error)
            unreadable += 1
            continue
        statuses.append(CRITICAL if snapshot.health == "critical" else 0)
        yield snapshot
        if settings.options.keep_good:
            from ttswatch.output.keep_good import keep_good

            tell(keep_good(snapshot))
    # An empty log among a folder's runs is a start that never happened, not unusable input.
    statuses.append(UNUSABLE if unreadable == len(runs) else 0)

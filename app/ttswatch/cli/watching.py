"""Opens the sources that were typed, and hands them to a report, to `--plain` or to the dashboard."""

import argparse
from collections.abc import Mapping
from contextlib import ExitStack

from ttslog.events import UnreadableError
from ttswatch.cli.settings import Settings
from ttswatch.cli.telling import UNUSABLE, complain, has_screen, tell
from ttswatch.sources.capture import Capture
from ttswatch.sources.choose import open_source
from ttswatch.sources.source import Source


def run_sources(options: argparse.Namespace, pipes: Mapping[str, Capture | None]) -> int:
    settings = Settings(options)
    if settings.mistakes:
        complain(settings.mistakes[0])
        for capture in filter(None, pipes.values()):
            tell(capture.goes_on())
        return UNUSABLE
    if options.test_alert:
        return _test_alert(settings)
    names = [None] if options.demo else list(dict.fromkeys(options.sources)) or ["."]
    with ExitStack() as stack:
        opened = [_open(name, options, pipes.get(name or ""), stack) for name in names]
        sources = [source for source in opened if source]
        if options.report:
            from ttswatch.cli.reports import report

            return max(report(sources, settings), 0 if all(opened) else UNUSABLE)
        if not all(opened):
            return UNUSABLE
        from ttswatch.cli.live import Display, follow

        return follow(sources, settings, Display.DASHBOARD if has_screen() and not options.plain else Display.LINES)


def _open(name: str | None, options: argparse.Namespace, piped: Capture | None, stack: ExitStack) -> Source | None:
    try:
        source = open_source(name, not options.report, piped)
        stack.callback(lambda: tell(source.close()))
        if options.keep_good and source.host:
            raise UnreadableError("--keep-good works only where the checkpoints are; run ttswatch on that machine")
    except UnreadableError as error:
        complain(name or "demo", error)
        return None
    return source


def _test_alert(settings: Settings) -> int:
    if settings.preferences.bell and has_screen():
        print("\athe bell: rung")
    if not settings.notifier.channels:
        complain("no channel is set, so alerts reach the bell only; see --notify and --on-alert")
        return UNUSABLE
    failures = settings.notifier.try_channels()
    for name, failure in failures.items():
        print(f"{name}: {f'failed: {failure}' if failure else 'sent'}")
    return int(any(failures.values()))

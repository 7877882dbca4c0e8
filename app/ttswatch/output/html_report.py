"""`--html`: one page that holds all that it shows, and runs no script."""

import time
from collections.abc import Sequence
from importlib.metadata import version

from ttslog.events import UnreadableError
from ttswatch.alerts.alert import Alert
from ttswatch.monitor.snapshot import Snapshot
from ttswatch.output.card import NEEDS_MATPLOTLIB, alert_entry, can_draw, card, charts, heading, style_sheet
from ttswatch.output.evidence import log_excerpt, values_around
from ttswatch.output.gallery import PAGE_BYTES, gallery
from ttswatch.output.markup import Markup, join, preformatted, start_tag, table, tag
from ttswatch.output.panels import panels
from ttswatch.output.summary import metric_row
from ttswatch.output.target import write_report
from ttswatch.run.checkpoints import SavedModel
from ttswatch.run.phrases import counted, size

_OPENING = '<!doctype html>\n<html lang="en"><head><meta charset="utf-8"><meta name="generator" content="ttswatch">'
_POLICY = "default-src 'none'; img-src data:; media-src data:; style-src 'unsafe-inline'"
_MOST_CHARTS, _MOST_ALERTS, _MOST_CHECKPOINTS = 25, 100, 30
_DPI = 150


def write_html(snapshots: Sequence[Snapshot], target: str) -> None:
    if not can_draw():
        raise UnreadableError(NEEDS_MATPLOTLIB)
    write_report([_page(snapshots)], target, _OPENING, snapshots)


def _page(snapshots: Sequence[Snapshot]) -> str:
    title = snapshots[0].name if len(snapshots) == 1 else counted(len(snapshots), "run")
    head = [
        start_tag("meta", **{"http-equiv": "Content-Security-Policy"}, content=_POLICY),
        start_tag("meta", name="viewport", content="width=device-width, initial-scale=1"),
        tag("title", f"{title} · ttswatch"),
        style_sheet(),
    ]
    footer = tag("p.quiet", f"Made by ttswatch {version('ttswatch')} on {time.strftime('%Y-%m-%d %H:%M %Z')}.")
    runs = [_run(snapshot, f"run-{index}", PAGE_BYTES // len(snapshots)) for index, snapshot in enumerate(snapshots)]
    return f"{_OPENING}{join(head)}</head>{tag('body', _contents(snapshots), *runs, card(footer))}</html>\n"


def _contents(snapshots: Sequence[Snapshot]) -> Markup:
    rows = [
        (tag("a", each.name, href=f"#run-{index}"), each.state.status.value, each.health, each.verdict.text)
        for index, each in enumerate(snapshots)
    ]
    return card(table(("Run", "Status", "Health", "Verdict"), rows)) if len(rows) > 1 else Markup()


def _run(snapshot: Snapshot, anchor: str, room_for_media: int) -> Markup:
    run = snapshot.state.run
    every, shown = panels(run), panels(run, _MOST_CHARTS)
    figures = [metric_row(series) for panel in every for series in panel.curves]
    return card(
        tag("header", heading(snapshot), id=anchor),
        charts(snapshot, shown, _DPI),
        _left_out(len(every) - len(shown), "more metric", "in the table below"),
        _section("Audio and images", gallery(snapshot, room_for_media), "None in the run's event files."),
        _section("Alerts", _alerts(snapshot)),
        _section("Checkpoints", _checkpoints(snapshot)),
        _section("Metrics", table(("Metric", "Last", "Lowest", "Highest"), figures)),
        tag("p.quiet", f"Read from {snapshot.source}"),
    )


def _section(title: str, content: Markup, absence: str = "None.") -> Markup:
    return join([tag("h2", title), content or tag("p.quiet", absence)])


def _left_out(count: int, noun: str, where: str) -> Markup:
    return tag("p.quiet", f"And {counted(count, noun)}, {where}." if count > 0 else "")


def _alerts(snapshot: Snapshot) -> Markup:
    """The worst active ones first, then the newest."""
    ranked = sorted(snapshot.alerts, key=lambda alert: alert.current or 0)[::-1]
    entries = (alert_entry(alert, _evidence(snapshot, alert)) for alert in ranked[:_MOST_ALERTS])
    return join([*entries, _left_out(len(ranked) - _MOST_ALERTS, "earlier alert", "which --json lists")])


def _evidence(snapshot: Snapshot, alert: Alert) -> Markup:
    blocks = join(map(preformatted, (alert.evidence, values_around(snapshot, alert), log_excerpt(snapshot, alert))))
    opened = {"open": ""} if alert is snapshot.verdict.alert else {}
    return tag("details", tag("summary", "Evidence"), blocks, **opened) if blocks else Markup()


def _checkpoints(snapshot: Snapshot) -> Markup:
    """The newest first. The best model and whatever is on disk are listed before files that are gone."""
    saved = snapshot.state.checkpoints[::-1]
    wanted = set(sorted(saved, key=lambda each: (not each.best, not each.exists))[:_MOST_CHECKPOINTS])
    rows = [_checkpoint_row(each) for each in saved if each in wanted]
    rest = _left_out(len(saved) - len(rows), "earlier checkpoint", "which --json lists")
    return join([table(("Step", "File", "On disk", "Note"), rows), rest])


def _checkpoint_row(saved: SavedModel) -> tuple[str, ...]:
    on_disk = size(saved.file.size) if saved.file else "not known" if saved.exists is None else "gone"
    notes = ("the trainer's best" * saved.best, "abandoned by a resume" * saved.abandoned)
    return f"{saved.step:,}", saved.name, on_disk, ", ".join(filter(None, notes))

"""A run at a glance, as HTML: all that a notebook shows, and the top of the `--html` page."""

from collections.abc import Sequence
from importlib.resources import files
from importlib.util import find_spec

from ttswatch.alerts.alert import Alert
from ttswatch.monitor.snapshot import Snapshot
from ttswatch.output.facts import facts
from ttswatch.output.markup import Markup, data_url, join, start_tag, tag
from ttswatch.output.panels import Panel, panels
from ttswatch.run.phrases import counted, sentences

NEEDS_MATPLOTLIB = "charts need matplotlib: pip install matplotlib"
_NOTEBOOK_CHARTS, _NOTEBOOK_ALERTS, _NOTEBOOK_DPI = 7, 5, 110


def can_draw() -> bool:
    return find_spec("matplotlib") is not None


def style_sheet() -> Markup:
    return tag("style", Markup(files(__package__).joinpath("card.css").read_text("utf-8")))


def card(*parts: str) -> Markup:
    """The last two classes keep a notebook from typesetting what lies between two dollar signs."""
    return tag("div.ttswatch.tex2jax_ignore.mathjax_ignore", *parts)


def notebook_card(snapshot: Snapshot, notes: Sequence[str] = (), with_charts: bool = True) -> Markup:
    others = [alert for alert in snapshot.alerts if alert is not snapshot.verdict.alert]
    listed = sorted(others, key=lambda alert: alert.current or 0)[-_NOTEBOOK_ALERTS:]
    unlisted = len(others) - len(listed)
    body = card(
        heading(snapshot),
        charts(snapshot, panels(snapshot.state.run, _NOTEBOOK_CHARTS), _NOTEBOOK_DPI) if with_charts else "",
        *map(alert_entry, reversed(listed)),
        tag("p.quiet", f"And {counted(unlisted, 'earlier alert')}." if unlisted else ""),
        *(tag("p.quiet", note) for note in notes),
    )
    return join([style_sheet(), body])


def heading(snapshot: Snapshot) -> Markup:
    known, verdict = facts(snapshot.state), snapshot.verdict
    shown = (
        known.kind,
        known.step,
        known.epoch,
        known.pace,
        sentences(known.left, known.left_until),
        known.saved,
        known.remark,
    )
    opening = tag("b", f"{verdict.alert.heading}. ") if verdict.alert else ""
    advice = tag("p.advice", verdict.alert.advice) if verdict.alert else ""
    mood = snapshot.health if verdict.alert or snapshot.state.run.step is not None else "info"
    return join(
        [
            tag("h1", snapshot.name, " ", tag("span.status", known.status)),
            tag("p.facts", *(tag("span", f"{fact} ") for fact in shown if fact)),
            tag(f"div.verdict.{mood}", tag("p", opening, verdict.text), advice),
        ]
    )


def charts(snapshot: Snapshot, shown: Sequence[Panel], dpi: int) -> Markup:
    if not shown:
        return Markup()
    if not can_draw():
        return tag("p.quiet", f"The {NEEDS_MATPLOTLIB}")
    from ttswatch.output.drawing import png

    names = ", ".join(panel.name for panel in shown)
    return start_tag(
        "img.charts", alt=f"Charts by step of {names}", src=data_url("image/png", png(snapshot, shown, dpi))
    )


def alert_entry(alert: Alert, *more: str) -> Markup:
    text = tag("p", tag("b", f"{alert.heading}. "), alert.message)
    return tag(
        f"div.alert.{alert.current.label if alert.current else 'info'}", text, tag("p.advice", alert.advice), *more
    )

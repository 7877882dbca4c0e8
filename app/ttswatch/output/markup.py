"""HTML in which text is escaped unless it is known to be markup."""

import base64
import html
from collections.abc import Iterable, Sequence

from ttswatch.run.phrases import plain


class Markup(str):
    """Made by this module, so safe to put into a page as it is."""


def join(parts: Iterable[str], between: str = "") -> Markup:
    return Markup(between.join(part if isinstance(part, Markup) else html.escape(plain(part)) for part in parts))


def tag(element: str, *children: str, **attributes: str) -> Markup:
    """`element` is a name and any classes, as in CSS: `p.quiet`. With no children there is no element."""
    return Markup(f"{start_tag(element, **attributes)}{join(children)}</{element.split('.')[0]}>" * any(children))


def start_tag(element: str, **attributes: str) -> Markup:
    name, *classes = element.split(".")
    attributes |= {"class": " ".join(classes)} if classes else {}
    return Markup(f"<{name}" + "".join(f' {key}="{join([value])}"' for key, value in attributes.items()) + ">")


def preformatted(lines: Iterable[str]) -> Markup:
    return tag("pre", join(lines, "\n"))


def table(heading: Sequence[str], rows: Sequence[Sequence[str]]) -> Markup:
    def row(cell: str, cells: Sequence[str]) -> Markup:
        return tag("tr", *(tag(cell, each or " ") for each in cells))

    return tag("div.table", tag("table", row("th", heading), *(row("td", each) for each in rows)) if rows else "")


def data_url(kind: str, data: bytes) -> str:
    return f"data:{kind};base64,{base64.b64encode(data).decode()}"

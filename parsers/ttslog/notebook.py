"""Saved Jupyter and Colab notebooks. Only outputs are read: source and Markdown cells may quote any log."""

import html
import json
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from ttslog.events import End, Event, Failure, Progress, Skipped, UnreadableError
from ttslog.parser import TextParser
from ttslog.text import clean
from ttslog.trainer import Trainer


class Document(NamedTuple):
    """A file that is only ever read whole: its events, and the text that their positions point into."""

    events: list[Event]
    text: str


def read_notebook(source: str, trainer: Trainer | None = None) -> Document:
    try:
        cells = [text for cell in json.loads(source)["cells"] if (text := "".join(_outputs(cell)))]
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
        raise UnreadableError(f"not a whole notebook ({error})") from None
    parser = TextParser(trainer)
    events: list[Event] = []
    texts = [f"{cell}\n".encode(errors="replace") for cell in cells]
    for data in texts:
        found = parser.feed(data) + parser.flush()
        # An error in a cell that did no training says nothing about the run.
        if not all(isinstance(event, Failure | End | Progress | Skipped) for event in found):
            events += found
    return Document(events, clean(b"".join(texts).decode()))


def _outputs(cell: dict[str, Any]) -> Iterator[str]:
    """stdout and stderr are saved as interleaved pieces that may end mid-line, so each is put together by itself."""
    unfinished: dict[str, str] = {}
    for output in cell.get("outputs", ()):
        if output["output_type"] == "stream":
            name = output.get("name", "")
            lines, newline, unfinished[name] = (unfinished.get(name, "") + "".join(output["text"])).rpartition("\n")
            yield lines + newline
        elif output["output_type"] == "error":
            yield from (f"{rest}\n" for rest in unfinished.values() if rest)
            unfinished.clear()
            yield "\n".join(output["traceback"]) + "\n"
        elif "<progress" in (page := "".join(output.get("data", {}).get("text/html", ""))):
            yield _as_pasted(page)
        elif plain := output.get("data", {}).get("text/plain"):
            yield "".join(plain) + "\n"
    yield from (f"{rest}\n" for rest in unfinished.values() if rest)


def _as_pasted(page: str) -> str:
    """A progress display, such as Hugging Face's table: a line per row, with tabs between its cells."""
    page = re.sub(r"</t[dh]> ?<t[dh][^<>]*>", "\t", " ".join(page.split()))
    text = re.sub(r"<[/a-z][^<>]*>", "", re.sub(r"</tr>|</div>", "\n", page))
    return "".join(f"{line.strip()}\n" for line in html.unescape(text).splitlines() if line.strip())

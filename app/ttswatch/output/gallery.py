"""The part of the HTML page for the ear and the eye: a run's newest audio and alignment images."""

import contextlib
import re
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

from ttslog.media import Sample, newest_samples
from ttswatch.monitor.snapshot import Snapshot
from ttswatch.output.markup import Markup, data_url, join, start_tag, tag
from ttswatch.run.phrases import counted
from ttswatch.sources.discovery import find_runs
from ttswatch.sources.eventfiles import EVENT_MARK, event_files, started

PAGE_BYTES = 12 << 20  # before base64, so that a page stays under the 25 MB that mail and bug trackers take
_MOST_OF_A_KIND = 9
_ALIGNMENT = re.compile(r"(?i)align|attn|attention|att_?w")
_TEST = re.compile(r"(?i)test")


def gallery(snapshot: Snapshot, room: int) -> Markup:
    """`room` is how many bytes of samples it may hold."""
    folder = snapshot.state.seen.folder
    if folder is None or folder.host:
        return tag("p.quiet", "These come from the run's event files, and its folder is not on this machine.")
    found = sorted(newest_samples(_opened(Path(folder.path))), key=_interest)
    galleries, shown = [], 0
    for kind, spared in (("audio", room // 4), ("image", 0)):
        figures: list[Markup] = []
        for sample in found:
            if sample.type.startswith(kind) and len(figures) < _MOST_OF_A_KIND and len(sample.data) <= room - spared:
                figures.append(_figure(sample))
                room -= len(sample.data)
        galleries.append(tag("div.gallery", *figures))
        shown += len(figures)
    rest = f"TensorBoard shows {counted(len(found) - shown, 'more sample')}." if len(found) > shown else ""
    return join([*galleries, tag("p.quiet", rest)])


def _opened(folder: Path) -> Iterator[BinaryIO]:
    """Newest first. A report is worth having without them, so what cannot be opened is passed over."""
    files: list[Path] = []
    with contextlib.suppress(OSError):
        streams = [stream for run in find_runs(folder) if run.folder == folder for stream in run.streams]
        files = [file for stream in streams for file in event_files(stream) if EVENT_MARK in file.name]
    for path in sorted(files, key=started)[::-1]:
        with contextlib.suppress(OSError), path.open("rb") as file:
            yield file


def _interest(sample: Sample) -> tuple[bool, bool, int, str]:
    is_side_figure = sample.type.startswith("image") and not _ALIGNMENT.search(sample.tag)
    return is_side_figure, not _TEST.search(sample.tag), -sample.step, sample.tag


def _figure(sample: Sample) -> Markup:
    source = data_url(sample.type, sample.data)
    if sample.type.startswith("audio"):
        shown = tag("audio", "This browser cannot play it.", controls="", src=source)
    else:
        shown = start_tag("img", alt=sample.tag, src=source)
    return tag("figure", tag("figcaption", f"{sample.tag} · step {sample.step:,}"), shown)

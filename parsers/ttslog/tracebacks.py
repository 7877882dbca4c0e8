"""One exception of a Python or IPython traceback. Each exception of a chain has a heading of its own."""

import re

from ttslog.events import Failure, Frame

_PYTHON_FRAME = re.compile(r'File "([^"\n]{1,500})", line (\d{1,9}), in (\S+)')
_IPYTHON_FRAME = re.compile(
    r"^(?:File (?P<file>[^\n]{1,500}?):\d+(?:, in (?P<function>[^\s(]+))?"
    r"|(?P<cell>Cell In ?\[\d*\]|Input In \[\d*\])"
    r"|(?P<old_file><[^>\n]{1,200}>|\S[^\n]{0,500}?\.pyx?) in (?P<old_function><[^>\n]{1,50}>|[\w.]+))"
    r"|^-*> *(?P<line>\d{1,9}) ",
    re.MULTILINE,
)
# At a line's start any name will do. Further in (after a rank's prefix, or in a flattened paste) it must look the part.
_EXCEPTION = re.compile(
    r"(?:^(?P<any>(?:[A-Za-z_]\w{0,80}\.){0,9}[A-Z]\w{1,80})"
    r"|(?<=\s)(?<!except )(?P<known>[A-Za-z_][\w.]{0,200}(?:Error|Exception|Interrupt|Exit)))(?::(?=\s|\Z)|$)",
    re.MULTILINE,
)
_MESSAGE = re.compile(r"[^\n]*(?:\n[ \t]+\S[^\n]*)*")
_NEXT_IN_CHAIN = re.compile(r"During handling of the above|The above exception was the direct|Original \Z")
_HARMLESS = re.compile(r"(?:Exception ignored [^\n]*|--- Logging error ---)\s*\Z")
_IPYTHON_HEADING = re.compile(r"-{40}\s+\w+ +\Z|\w {4,}\Z")
_TOP_LEVEL = ("<module>", "_run_module_as_main")
_LONGEST_PREFIX = 80
_LONGEST_MESSAGE = 600
_LONGEST_DETAIL = 3000


def read_exception(text: str, position: int, before: str) -> Failure | None:
    """`text` follows the words "Traceback (most recent call last)", and `before` leads up to them."""
    if _HARMLESS.search(before):
        return None
    text = _without_prefix(text, before.rpartition("\n")[2])
    exception = _EXCEPTION.search(text)
    if exception is None:
        return None
    stack = text[: exception.start()]
    frames = tuple(Frame(file, int(line), function) for file, line, function in _PYTHON_FRAME.findall(stack))
    # A traceback that starts below the top level was printed by code that caught it.
    fatal = bool(_IPYTHON_HEADING.search(before)) or any(frame.function in _TOP_LEVEL for frame in frames[:1])
    detail = _NEXT_IN_CHAIN.split(text[exception.end() : exception.end() + _LONGEST_DETAIL])[0]
    message = " ".join(_MESSAGE.findall(detail)[0].split())[:_LONGEST_MESSAGE]
    name = exception["any"] or exception["known"]
    return Failure(position, name, message, frames or _ipython_frames(stack), detail.strip(), fatal)


def _without_prefix(text: str, prefix: str) -> str:
    """A launcher or a log collector may put the same before every line, but for its numbers."""
    if not prefix.strip() or len(prefix) > _LONGEST_PREFIX:
        return text
    return re.sub("\n" + re.sub(r"\d+", r"\\d+", re.escape(prefix)), "\n", text)


def _ipython_frames(stack: str) -> tuple[Frame, ...]:
    frames: list[Frame] = []
    for match in _IPYTHON_FRAME.finditer(stack):
        if not match["line"]:
            file = match["file"] or match["cell"] or match["old_file"]
            frames.append(Frame(file, None, match["function"] or match["old_function"] or "<module>"))
        elif frames:
            frames[-1] = frames[-1]._replace(line=int(match["line"]))
    return tuple(frames)

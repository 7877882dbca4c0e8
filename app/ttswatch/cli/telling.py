"""What ttswatch says beside its data, and where it finds itself saying it."""

import contextlib
import os
import re
import sys

from ttswatch.run.phrases import plain

CRITICAL, UNUSABLE, INTERRUPTED = 1, 2, 130
_URL = re.compile(r"(?!ssh://[^\s:@/]*@|ssh://[^\s@]*(?:\s|$))\b([A-Za-z][A-Za-z0-9+]*://)\S+?(?=:?(?:\s|$))")


def without_secrets(text: str) -> str:
    """A notification URL that was typed in the wrong place is still a secret."""
    return _URL.sub(r"\1...", text)


def tell(message: str | None) -> None:
    """A terminal that has hung up is no reason to fail."""
    if message:
        with contextlib.suppress(OSError):
            print(plain(message), file=sys.stderr, flush=True)


def complain(*parts: object) -> None:
    tell(without_secrets(": ".join(map(str, ("ttswatch", *parts)))))


def has_screen() -> bool:
    """A notebook's shell commands get a terminal too, but one that can show only lines."""
    kernel = "JPY_PARENT_PID" in os.environ or "backend_inline" in os.environ.get("MPLBACKEND", "")
    in_notebook = kernel and not ("TMUX" in os.environ or "STY" in os.environ)
    return sys.stdout.isatty() and os.environ.get("TERM") != "dumb" and not in_notebook

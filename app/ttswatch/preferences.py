"""The user's lasting choices, from one optional TOML file."""

import difflib
import re
import sys
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import platformdirs

from ttslog.events import UnreadableError
from ttslog.formats import decode

MOST_SMOOTHING = 8


@dataclass(frozen=True)
class Preferences:
    theme: str = "auto"
    ascii: bool = False
    mouse: bool = True
    window_title: bool = True
    smoothing: int = 3
    x_axis: str = "step"
    pinned: tuple[str, ...] = ()
    log_scale: tuple[str, ...] = ()
    bell: bool = True
    notify: tuple[str, ...] = field(default=(), repr=False)  # secrets
    notify_on: tuple[str, ...] = ()
    on_alert: str | None = None


class _Kind(NamedTuple):
    described: str
    accepts: Callable[[Any], bool]


def _one_of(*choices: str) -> _Kind:
    return _Kind(" or ".join(f'"{choice}"' for choice in choices), lambda value: value in choices)


_SWITCH = _Kind("true or false", lambda value: isinstance(value, bool))
_TEXTS = _Kind(
    'a list of strings, such as ["a", "b"]',
    lambda value: isinstance(value, list) and all(isinstance(each, str) for each in value),
)
_KINDS = {
    "theme": _one_of("auto", "dark", "light"),
    "ascii": _SWITCH,
    "mouse": _SWITCH,
    "window_title": _SWITCH,
    "smoothing": _Kind(
        f"a whole number from 0 to {MOST_SMOOTHING}", lambda value: type(value) is int and 0 <= value <= MOST_SMOOTHING
    ),
    "x_axis": _one_of("step", "epoch", "time"),
    "pinned": _TEXTS,
    "log_scale": _TEXTS,
    "bell": _SWITCH,
    "notify": _TEXTS,
    "notify_on": _TEXTS,
    "on_alert": _Kind("a string", lambda value: isinstance(value, str)),
}


def preferences_file() -> Path:
    return platformdirs.user_config_path("ttswatch") / "config.toml"


def load_preferences() -> Preferences:
    """Raises UnreadableError for a mistake. Its message never quotes the file's text, which may hold secrets."""
    path = preferences_file()
    try:
        text = decode(path.read_bytes())
    except (FileNotFoundError, NotADirectoryError):
        return Preferences()
    except OSError as error:
        raise UnreadableError(f"{path}: {(error.strerror or 'unreadable').lower()}") from None
    chosen = _parse(path, text)
    for key, value in chosen.items():
        if problem := _problem(key, value):
            raise UnreadableError(f"{path}, line {_line_of(key, text)}: {problem}")
    values: dict[str, Any] = {key: tuple(value) if isinstance(value, list) else value for key, value in chosen.items()}
    return Preferences(**values)


def _parse(path: Path, text: str) -> dict[str, Any]:
    if sys.version_info >= (3, 11):
        import tomllib
    else:
        import tomli as tomllib

    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        place = re.search(r"\(at (line \d+, column \d+)\)$", str(error))
        where = place[1] if place else f"line {len(text.splitlines())}"
        raise UnreadableError(f"{path}, {where}: this is not valid TOML") from None


def _problem(key: str, value: object) -> str | None:
    if key not in _KINDS:
        similar = difflib.get_close_matches(key, _KINDS, 1)
        return f"unknown key; did you mean {similar[0]}?" if similar else f"unknown key; known are {', '.join(_KINDS)}"
    return None if _KINDS[key].accepts(value) else f"{key} must be {_KINDS[key].described}"


def _line_of(key: str, text: str) -> int:
    found = re.search(rf"""(?m)^[ \t\[]*["']?{re.escape(key)}["']?[ \t]*[=.\]]""", text)
    return text.count("\n", 0, found.start() if found else 0) + 1

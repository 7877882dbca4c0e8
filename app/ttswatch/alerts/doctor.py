"""Finds the real cause among a launch's errors, and looks it up."""

import re
import sys
from collections.abc import Sequence
from functools import cache, lru_cache
from importlib.resources import files
from pathlib import Path
from typing import NamedTuple

import platformdirs

from ttslog.events import Failure, Frame, UnreadableError
from ttslog.formats import decode

_LIBRARY = re.compile(
    r"[\\/](?:site|dist)-packages[\\/]|[\\/]lib(?:64)?[\\/]python|[\\/]python\d*[\\/]lib[\\/]|^<(?!ipy)", re.I
)


class Diagnosis(NamedTuple):
    pattern: re.Pattern[str]
    cause: str = ""
    fix: str = ""
    source: str = ""
    confirmed: bool = False
    secondary: bool = False  # it follows or wraps the real error
    numeric: bool = False  # the weights were probably ruined before it

    @property
    def advice(self) -> str:
        return self.fix if self.confirmed or not self.fix else f"To try: {self.fix[0].lower()}{self.fix[1:]}"


class Finding(NamedTuple):
    failure: Failure
    diagnosis: Diagnosis | None
    frame: Frame | None  # the innermost in the user's own code


def user_file() -> Path:
    return platformdirs.user_config_path("ttswatch") / "diagnoses.toml"


@cache
def user_diagnoses() -> list[Diagnosis]:
    """Raises UnreadableError for a file with a mistake in it."""
    try:
        return _read(decode(user_file().read_bytes()))
    except (FileNotFoundError, NotADirectoryError):
        return []
    except (OSError, ValueError, re.error) as error:
        raise UnreadableError(f"{user_file()}: {error}") from None


@cache
def built_in_diagnoses() -> list[Diagnosis]:
    return _read((files("ttswatch.alerts") / "diagnoses.toml").read_text("utf-8"))


def _read(text: str) -> list[Diagnosis]:
    if sys.version_info >= (3, 11):
        import tomllib
    else:
        import tomli as tomllib

    kinds = {"pattern": str} | {name: type(value) for name, value in Diagnosis._field_defaults.items()}
    diagnoses = []
    entries = tomllib.loads(text).get("diagnosis", [])
    if not isinstance(entries, list):
        raise ValueError("each entry must begin with [[diagnosis]]")
    for number, entry in enumerate(entries, 1):
        if not isinstance(entry, dict) or "pattern" not in entry:
            raise ValueError(f"[[diagnosis]] number {number} has no pattern")
        if wrong := [key for key, value in entry.items() if type(value) is not kinds.get(key)]:
            raise ValueError(f"[[diagnosis]] number {number} has an unknown or mistyped key, {wrong[0]}")
        diagnoses.append(Diagnosis(re.compile(entry.pop("pattern"), re.DOTALL), **entry))
    return diagnoses


def look_up(text: str) -> Diagnosis | None:
    return next((each for each in user_diagnoses() + built_in_diagnoses() if each.pattern.search(text)), None)


@lru_cache(256)
def _diagnose(failure: Failure) -> Diagnosis | None:
    frames = "".join(f"\nat {frame.file} in {frame.function}".replace("\\", "/") for frame in failure.frames[::-1])
    return look_up(f"{headline(failure)}\n{failure.detail}{frames}")


def headline(failure: Failure) -> str:
    return ": ".join(part for part in (failure.type, failure.message) if part)


def examine(failures: Sequence[Failure]) -> Finding:
    """The first known error is the cause, since what follows is fallout. If none is known, the last of the chain is."""
    findings = [Finding(failure, _diagnose(failure), _own_frame(failure)) for failure in failures]
    primary = [each for each in findings if not (each.diagnosis and each.diagnosis.secondary)]
    known = sorted((each for each in primary if each.diagnosis), key=lambda each: not each.failure.type)
    explained = [each for each in findings if each.diagnosis and each.diagnosis.cause]
    cause = (known[:1] or primary[-1:] or explained[-1:] or findings[-1:])[0]
    return cause._replace(frame=cause.frame or next((each.frame for each in findings if each.frame), None))


def _own_frame(failure: Failure) -> Frame | None:
    return next((frame for frame in reversed(failure.frames) if not _LIBRARY.search(frame.file)), None)

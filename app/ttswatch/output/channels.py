"""The ways to reach someone who is not looking. Neither a name nor a failure ever holds a part of a secret."""

import contextlib
import json
import os
import re
import signal
import subprocess
import sys
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

TIME_LIMIT = 30.0
_SEND = Path(__file__).with_name("send.py")
_SCHEME = re.compile(r"[a-z][a-z0-9]{1,15}(?=://)")


class Message(NamedTuple):
    title: str
    body: str
    level: str  # one of Apprise's: info, success, warning, failure
    fields: Mapping[str, Any]


class Channel(ABC):
    name: str

    def __init__(self, time_limit: float) -> None:
        self._time_limit = time_limit
        self._running: set[subprocess.Popen[bytes]] = set()

    @abstractmethod
    def deliver(self, message: Message) -> str | None:
        """One attempt. Returns why it failed, if it did."""

    def mistake(self) -> str | None:
        """What no retry could cure, found without sending anything."""
        return None

    def abandon(self) -> None:
        for process in list(self._running):
            _kill(process)

    def _run(self, command: str | list[str], data: Mapping[str, Any]) -> str | None:
        """Only ttswatch's own script is quoted: what a user's command prints may hold a secret."""
        by_user = isinstance(command, str)
        try:
            process = subprocess.Popen(
                command,
                shell=by_user,
                stdin=subprocess.PIPE,
                stdout=subprocess.DEVNULL if by_user else subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                start_new_session=True,
            )
        except OSError as error:
            return f"it could not be started: {error.strerror}"
        self._running.add(process)
        try:
            said = process.communicate(f"{json.dumps(data)}\n".encode(), self._time_limit)[0] or b""
        except subprocess.TimeoutExpired:
            _kill(process)
            process.communicate()
            return f"no answer in {self._time_limit:g} seconds"
        finally:
            self._running.discard(process)
        if process.returncode == 0:
            return None
        return said.decode(errors="replace").strip() or f"it exited with status {process.returncode}"


class Service(Channel):
    def __init__(self, url: str, number: int | None, time_limit: float) -> None:
        super().__init__(time_limit)
        scheme = _SCHEME.match(url)
        self.name = f"{f'{scheme[0]}://' if scheme else 'the URL'}{f' (number {number})' if number else ''}"
        self._url = url

    def deliver(self, message: Message) -> str | None:
        data = {"url": self._url, "title": message.title, "body": message.body, "level": message.level}
        return self._run([sys.executable, str(_SEND)], data)

    def mistake(self) -> str | None:
        return self.deliver(Message("", "", "info", {}))


class Command(Channel):
    name = "the --on-alert command"

    def __init__(self, command: str, time_limit: float) -> None:
        super().__init__(time_limit)
        self._command = command

    def deliver(self, message: Message) -> str | None:
        return self._run(self._command, message.fields)


def open_channels(urls: Sequence[str], command: str | None, time_limit: float = TIME_LIMIT) -> list[Channel]:
    urls = list(dict.fromkeys(urls))
    services = [Service(url, number if len(urls) > 1 else None, time_limit) for number, url in enumerate(urls, 1)]
    return [*services, *([Command(command, time_limit)] if command else [])]


def _kill(process: subprocess.Popen[bytes]) -> None:
    with contextlib.suppress(OSError):
        if os.name == "nt":
            process.kill()
        else:
            os.killpg(process.pid, signal.SIGKILL)

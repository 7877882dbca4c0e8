"""One connection: the user's ssh, with a shell at its far end that answers requests."""

import contextlib
import os
import queue
import secrets
import subprocess
import sys
import threading
from importlib.resources import files
from typing import IO, NamedTuple

from ttswatch.run.phrases import plain
from ttswatch.sources.ssh.address import Address

# As scp does, leave out what a config sets up for interactive logins. Nothing here bears on keys or their checks.
_OPTIONS = (
    "ClearAllForwardings=yes",
    "ControlMaster=no",
    "ForwardAgent=no",
    "PermitLocalCommand=no",
    "RemoteCommand=none",
    "ServerAliveInterval=10",
)
_UNATTENDED_OPTIONS = ("BatchMode=yes", "ConnectTimeout=20")
_LONGEST_SILENCE = 120.0
_STATUS_BYTES = len(b"000\n")


class DisconnectedError(Exception):
    """With ssh's last words."""


class Answer(NamedTuple):
    succeeded: bool
    data: bytes


class Link:
    def __init__(self, address: Address, attended: bool) -> None:
        """Only an `attended` link may prompt, or print. Any other is cut off from the terminal, jump hosts and all."""
        token = secrets.token_hex(16)
        self._ending = f"\n{token} ".encode()
        self._attended, self._last_words = attended, ""
        self._chunks: queue.SimpleQueue[bytes] = queue.SimpleQueue()
        options = [f"-o{option}" for option in (*_OPTIONS, *(() if attended else _UNATTENDED_OPTIONS))]
        try:
            self._ssh = subprocess.Popen(
                ["ssh", "-TxC", *options, *address.arguments, "sh"],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                start_new_session=not attended,
            )
        except OSError as error:
            raise DisconnectedError(f"ssh cannot be started: {(error.strerror or '').lower()}") from None
        self._listener = threading.Thread(target=self._listen, args=(self._ssh.stderr,), daemon=True)
        self._listener.start()
        threading.Thread(target=self._receive, args=(self._ssh.stdout,), daemon=True).start()
        script = (files("ttswatch.sources.ssh") / "far_side.sh").read_text()
        try:
            self._exchange(f"{script}\nserve {token}; exit\n".encode(), None if attended else _LONGEST_SILENCE)
        except BaseException:
            self.close()
            raise
        self._attended = False

    def ask(self, verb: str, *words: object) -> Answer:
        lines = [f"{verb} {len(words)}", *map(str, words)]
        if any("\n" in line for line in lines):
            return Answer(False, b"")
        return self._exchange(os.fsencode("".join(f"{line}\n" for line in lines)), _LONGEST_SILENCE)

    def close(self) -> None:
        self._ssh.terminate()
        self._ssh.wait()
        if self._ssh.stdin:
            with contextlib.suppress(OSError):
                self._ssh.stdin.close()

    def _exchange(self, request: bytes, patience: float | None) -> Answer:
        """An answer that was cut short is dropped whole."""
        assert self._ssh.stdin
        with contextlib.suppress(OSError, ValueError):  # the end of its output, below, says that it has gone
            self._ssh.stdin.write(request)
            self._ssh.stdin.flush()
        answer = bytearray()
        while not answer.endswith(self._ending, 0, max(0, len(answer) - _STATUS_BYTES)):
            try:
                chunk = self._chunks.get(timeout=patience)
            except queue.Empty:
                raise DisconnectedError(f"no answer in {patience:g} seconds") from None
            if not chunk:
                self._listener.join(1)
                raise DisconnectedError(self._last_words or "the connection was closed")
            answer += chunk
        return Answer(answer.endswith(b"000\n"), bytes(answer[: -len(self._ending) - _STATUS_BYTES]))

    def _receive(self, output: IO[bytes]) -> None:
        with output:
            while chunk := os.read(output.fileno(), 1 << 18):
                self._chunks.put(chunk)
        self._chunks.put(b"")

    def _listen(self, errors: IO[bytes]) -> None:
        with errors:
            for line in errors:
                if words := plain(line.decode(errors="replace")).strip():
                    self._last_words = words.rstrip(".")
                    if self._attended:  # a changed host key, or where to go to authenticate
                        print(words, file=sys.stderr, flush=True)

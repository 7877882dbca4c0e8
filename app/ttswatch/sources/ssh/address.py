"""`[user@]host:path` and `ssh://[user@]host[:port]/path`."""

import re
from typing import NamedTuple
from urllib.parse import unquote

from ttslog.events import UnreadableError

_HOST = r"(?P<user>[^/:]+@)?(?:\[(?P<address>[^/\]]+)\]|(?P<name>[^/:@\[\]]+))"
_URL = re.compile(rf"(?P<prefix>ssh://{_HOST}(?::(?P<port>\d{{1,5}}))?)(?P<path>/.*|)", re.DOTALL)
_SHORT = re.compile(rf"(?P<prefix>{_HOST}:)(?P<path>.*)", re.DOTALL)


class Address(NamedTuple):
    host: str
    arguments: tuple[str, ...]  # that tell ssh where to go
    prefix: str  # which, with an absolute path after it, is a source again
    path: str  # relative to the home folder, unless absolute


def parse_address(text: str) -> Address:
    is_url = re.match(r"[\w+]+://", text)
    found = (_URL if is_url else _SHORT).fullmatch(text)
    if found is None:
        raise UnreadableError("not a source; another machine's is host:path or ssh://user@host:port/path")
    host, path = found["address"] or found["name"], unquote(found["path"]) if is_url else found["path"]
    if "\n" in path:
        raise UnreadableError("a path with a line break cannot be read over SSH")
    path = re.sub(r"^/?~(?:/+|$)" if is_url else r"^~(?:/+|$)", "", path)
    port = ("-p", found["port"]) if is_url and found["port"] else ()
    destination = f"{found['user'] or ''}{host}"
    return Address(host, (*port, "--", destination), found["prefix"], path if path.startswith("/") else f"./{path}")

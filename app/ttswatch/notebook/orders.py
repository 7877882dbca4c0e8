"""What a training process and its watching process say to each other, as one JSON value per line."""

from typing import NamedTuple

STOP = "stop"  # after the orders comes this, or the exit status of a watched cell


class Orders(NamedTuple):
    """Sent through a pipe, since any user of the machine can read a command line, and the URLs hold secrets."""

    path: str
    is_cell: bool  # `path` is a copy of a cell's output
    since: float  # what was written after this time is news, however late it is first read
    notify: list[str]
    notify_on: list[str]
    format: str | None
    rich: bool  # whether anything can show HTML


class Frame(NamedTuple):
    text: str
    html: str = ""
    last: bool = False

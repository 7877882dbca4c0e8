import calendar

import pytest

from ttslog.events import UnreadableError
from ttswatch.sources.ssh.address import parse_address
from ttswatch.sources.ssh.listing import Entry, read_free_bytes, read_listing


def at(*moment):
    return calendar.timegm(moment)


@pytest.mark.parametrize(
    ("text", "arguments", "path"),
    [
        ("box:", ("--", "box"), "./"),
        ("ada@box:~/a b", ("--", "ada@box"), "./a b"),
        ("box:/a:b@c/100%25", ("--", "box"), "/a:b@c/100%25"),
        ("-oProxyCommand=x:-r", ("--", "-oProxyCommand=x"), "./-r"),
        ("[::1]:/runs", ("--", "::1"), "/runs"),
        ("ssh://ada@[::1]:2222/~/a%20b", ("-p", "2222", "--", "ada@::1"), "./a b"),
        ("ssh://box", ("--", "box"), "./"),
    ],
)
def test_addresses(text, arguments, path):
    address = parse_address(text)
    assert (address.arguments, address.path) == (arguments, path)


@pytest.mark.parametrize("text", ["https://box/log", "ssh://ada:password@box/", "ssh://box:port/", "box:a\nb"])
def test_what_is_no_address(text):
    with pytest.raises(UnreadableError):
        parse_address(text)


def test_listings_of_gnu_and_of_posix():
    listing = (
        b"-rw-r--r-- 1 0 0 12 1798900000 ./gnu  spaced\n"
        b"-rw-r--r--@ 1 501  20  5000000000 Jan  1 23:58 ./this year\n"
        b"-rw-r--r--    1 0        0               0 Dec 31 10:00 /last year\n"
        b"drwxr-xr-x+ 2 0 0 4096 Mar  5  2020 ./old\n"
        b"prw-r--r-- 1 0 0 0 1798900000 ./a pipe\n"
    )
    assert read_listing(listing, at(2027, 1, 2, 0, 0, 0)) == {
        "gnu  spaced": Entry(False, 12, 1798900000),
        "this year": Entry(False, 5_000_000_000, at(2027, 1, 1, 23, 58, 59)),
        "/last year": Entry(False, 0, at(2026, 12, 31, 10, 0, 59)),
        "old": Entry(True, 4096, at(2020, 3, 5, 0, 0, 59)),
    }


def test_free_space():
    assert read_free_bytes("my disk 2 1000 900 100 90% /mnt/a 1 2") == 102_400
    assert read_free_bytes("drive 0 0 0 - /content/drive") is None

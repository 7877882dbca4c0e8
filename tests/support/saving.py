"""What happens to a log between the trainer and the file that someone opens."""

import re


def prefixed(prefix):
    return lambda text: re.sub("(?m)^", prefix, text).encode()


def padded(text):
    middle = text.index("\n", len(text) // 2) + 1
    return f"{text[:middle]}{chr(0) * 500}{text[middle:]}".encode() + bytes(4096)


OF_A_CONSOLE = {
    "srun labels": prefixed(" 0: "),
    "rank prefixes": prefixed("[rank0]: "),
    "Docker timestamps": prefixed("2026-03-01T09:00:00.123456789Z "),
    "Compose names": prefixed("trainer-1  | "),
    "Kaggle timestamps": prefixed("812.4s\t77\t"),
}
WAYS_TO_SAVE = OF_A_CONSOLE | {
    "CRLF": lambda text: text.replace("\n", "\r\n").encode(),
    "CR CR LF": lambda text: text.replace("\n", "\r\r\n").encode(),
    "a BOM": lambda text: text.encode("utf-8-sig"),
    "UTF-16": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "a Windows code page": lambda text: f"Größe\n{text}".encode("cp1252", "replace"),
    "collapsed spaces": lambda text: re.sub(r"(?m)^ +| +$", "", re.sub(" +", " ", text)).encode(),
    "non-breaking spaces": lambda text: text.replace(" ", "\xa0").encode(),
    "trailing spaces": lambda text: text.replace("\n", "  \n").encode(),
    "double spacing": lambda text: text.replace("\n", "\n\n").encode(),
    "NUL padding": padded,
    "unrelated lines first": lambda text: ("Collecting torch (from -r requirements.txt)\n" * 20_000 + text).encode(),
}

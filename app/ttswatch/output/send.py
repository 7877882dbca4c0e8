"""A script that sends one message through Apprise. It reads JSON on stdin, and prints why it failed, if it did.

In a process of its own, a send can be given a time limit, and what Apprise logs, which may quote the URL, goes nowhere.
"""

import io
import json
import logging
import re
import sys

import apprise


def send(url: str, title: str, body: str, level: str) -> str | None:
    """With no body, only checks the URL."""
    logged = io.StringIO()
    logging.basicConfig(stream=logged, level=logging.WARNING)
    services = apprise.Apprise()
    if not services.add(url):
        return "not a URL that Apprise understands"
    if not body or services.notify(body, title, apprise.NotifyType(level), apprise.NotifyFormat.TEXT):
        return None
    status = re.search(r"error=([1-5]\d\d)\b", logged.getvalue())
    return f"the server answered {status[1]}" if status else "the server was not reached, or refused the message"


if __name__ == "__main__":
    if problem := send(**json.load(sys.stdin)):
        print(problem)
        sys.exit(1)

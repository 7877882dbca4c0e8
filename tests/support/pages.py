"""Reads back the HTML that reports and notebooks show."""

import base64
from html.parser import HTMLParser

import coqui_writer as coqui
from support import logs

HOSTILE = "$(touch x) <script>alert(1)</script> =cmd|' /C calc'!A0 $\\frac{$ \"><img src=//example.org/a>"
ESCAPES = "\x1b]0;title\x07\x1b[2J"
HOSTILE_LOG = (
    logs.START
    + logs.steps(loss=logs.noisy(30))
    + coqui.checkpoint(20, "/runs/<b onclick=a")
    + logs.traceback(f"ValueError: {HOSTILE}{ESCAPES}", ("<iframe>.py", 3, "<style>"))
)


class Page(HTMLParser):
    def __init__(self, source):
        super().__init__()
        self.tags, self.text = [], ""
        self.feed(source)

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))

    def handle_data(self, data):
        self.text += data

    def all(self, name):
        return [attributes for tag, attributes in self.tags if tag == name]

    def embedded(self, name):
        return [base64.b64decode(each["src"].partition(";base64,")[2]) for each in self.all(name)]

    def assert_inert(self):
        """Nothing in it runs, and nothing is loaded from elsewhere."""
        assert not {"script", "iframe", "link", "object", "embed", "base"} & {tag for tag, _ in self.tags}
        for _, attributes in self.tags:
            assert not [name for name in attributes if name.startswith("on")]
            assert attributes.get("src", "data:").startswith("data:")
            assert attributes.get("href", "#").startswith("#")
        assert not [each for each in ("\x1b", "\x07", "url(", "@import") if each in self.text]

import pytest

from support.logs import traceback
from ttslog.events import End, Failure, Frame, Outcome
from ttslog.parser import TextParser

RULE = "-" * 75
OLD_IPYTHON = f"""{RULE}
KeyError                                  Traceback (most recent call last)
<ipython-input-3-abc> in <cell line: 2>()
----> 2 train()

/content/net.py in load(self, name)
     11     try:
---> 12         return self.table[name]
     13     except IndexError:

KeyError: 'speaker'
"""
NEW_IPYTHON = f"""{RULE}
KeyError                                  Traceback (most recent call last)
Cell In[3], line 2
----> 2 train()

File /content/net.py:12, in load(self, name)
     11 try:
---> 12     return self.table[name]

KeyError: 'speaker'
"""


def parse(text, kind=Failure):
    parser = TextParser()
    return [event for event in parser.feed(text.encode()) + parser.peek() if isinstance(event, kind)]


def test_a_python_traceback():
    [failure] = parse(traceback("pkg.errors.Oops: first\n  second\nunrelated", ("C:\\me\\net.py", 12, "load")))
    assert (failure.type, failure.message, failure.fatal) == ("pkg.errors.Oops", "first second", True)
    assert failure.frames[-1] == Frame("C:\\me\\net.py", 12, "load")


@pytest.mark.parametrize("text", [OLD_IPYTHON, NEW_IPYTHON])
def test_an_ipython_traceback(text):
    [failure] = parse(text)
    assert (failure.type, failure.message, failure.fatal) == ("KeyError", "'speaker'", True)
    assert failure.frames[-1] == Frame("/content/net.py", 12, "load")


@pytest.mark.parametrize("joint", [" ", "\n[rank1]: "])
def test_a_chain_gives_each_exception_also_when_flattened_or_prefixed(joint):
    chain = traceback("KeyError: 1") + "\nDuring handling of the above exception, another exception occurred:\n\n"
    failures = parse((chain + traceback("OSError: 2")).replace("\n", joint).removesuffix("[rank1]: "))
    assert [(each.type, each.message) for each in failures] == [("KeyError", "1"), ("OSError", "2")]


def test_a_traceback_printed_by_code_that_caught_it_is_not_fatal():
    [failure] = parse('Traceback (most recent call last):\n  File "a.py", line 3, in plot\nValueError: x\n')
    assert not failure.fatal


@pytest.mark.parametrize("before", ["Exception ignored in: <function Loader.__del__ at 0x7f>", "--- Logging error ---"])
def test_errors_that_python_itself_shrugs_off_are_dropped(before):
    assert parse(f"{before}\n{traceback('AssertionError: can only test a child process')}") == []


def test_ctrl_c_is_an_ending_and_no_failure():
    assert parse(traceback("KeyboardInterrupt")) == []
    assert [end.outcome for end in parse(traceback("KeyboardInterrupt"), End)] == [Outcome.INTERRUPTED]


@pytest.mark.parametrize(
    ("line", "count"),
    [("Killed\n", 1), ("run.sh: line 4:  812 Killed   python t.py\n", 1), ("Killed by the butler\n", 0)],
)
def test_the_shells_word_for_a_killed_process(line, count):
    assert len(parse(line)) == count

"""`%%ttswatch`: runs a cell as IPython would, and watches what it prints."""

import argparse
import contextlib
import shlex
import sys
import traceback
from typing import Any, NoReturn

from ttswatch.notebook.capture import Capture
from ttswatch.notebook.running import run_body
from ttswatch.notebook.watcher import Watcher

_WAIT_FOR_LAST_PICTURE = 5.0
_INTERRUPTED = 130
_USAGE = "the first line should be %%ttswatch [--notify URL]... [--notify-on WHAT] [--format NAME]"


class _Options(argparse.ArgumentParser):
    def __init__(self) -> None:
        super().__init__(add_help=False)
        self.add_argument("--notify", action="append")
        self.add_argument("--notify-on", action="append")
        self.add_argument("--format")

    def error(self, message: str) -> NoReturn:
        raise ValueError(_USAGE)  # argparse's own words may quote a URL


def load_ipython_extension(shell: Any) -> None:
    def ttswatch(line: str, cell: str) -> object:
        """Run this cell and watch its output, `!python` lines too. Options: --notify, --notify-on and --format."""
        __tracebackhide__ = True
        return _watch_cell(shell, line, cell)

    shell.register_magic_function(ttswatch, "cell")


def _watch_cell(shell: Any, line: str, cell: str) -> object:
    """The cell runs whatever goes wrong with the watching, and what it raises is raised."""
    __tracebackhide__ = True
    watcher, capture, status = Watcher(), Capture(), 0
    with watcher.guard():
        options = _Options().parse_args(shlex.split(line))
        watcher.start(capture.open(), options.notify, options.notify_on, options.format, is_cell=True)
        capture.attach((sys.stdout, sys.stderr), shell.display_pub)
    try:
        result, status = run_body(shell, cell)
        return result
    except SystemExit as error:
        status = error.code if isinstance(error.code, int) else int(error.code is not None)
        raise
    except BaseException as error:
        status = _INTERRUPTED if isinstance(error, KeyboardInterrupt) else 1
        with contextlib.suppress(Exception):
            capture.write(_as_python_prints(error))
        raise
    finally:
        capture.close()
        watcher.finish(status, 0 if status == _INTERRUPTED else _WAIT_FOR_LAST_PICTURE)


def _as_python_prints(error: BaseException) -> str:
    """IPython shows it only once the magic has returned."""
    frames = error.__traceback__
    while frames and frames.tb_frame.f_globals.get("__package__") == __package__:
        frames = frames.tb_next
    return "".join(traceback.format_exception(type(error), error, frames))

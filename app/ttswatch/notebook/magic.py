"""`%%ttswatch`: runs a cell as IPython would, and watches what it prints."""

import argparse
import ast
import contextlib
import shlex
import sys
import traceback
from typing import Any, NoReturn

from ttswatch.notebook.capture import Capture
from ttswatch.notebook.watcher import Watcher

_WAIT_FOR_LAST_PICTURE = 5.0
_INTERRUPTED = 130
_USAGE = "the first line should be %%ttswatch [--notify URL]... [--format NAME]"


class _Options(argparse.ArgumentParser):
    def __init__(self) -> None:
        super().__init__(add_help=False)
        self.add_argument("--notify", action="append")
        self.add_argument("--format")

    def error(self, message: str) -> NoReturn:
        raise ValueError(_USAGE)  # argparse's own words may quote a URL


def load_ipython_extension(shell: Any) -> None:
    def ttswatch(line: str, cell: str) -> object:
        """Run this cell and watch its output, `!python` lines too: %%ttswatch [--notify URL]... [--format NAME]"""
        __tracebackhide__ = True
        return _watch_cell(shell, line, cell)

    shell.register_magic_function(ttswatch, "cell")


def _watch_cell(shell: Any, line: str, cell: str) -> object:
    """The cell runs whatever goes wrong with the watching, and what it raises is raised."""
    __tracebackhide__ = True
    watcher, capture, status = Watcher(), Capture(), 0
    with watcher.guard():
        options = _Options().parse_args(shlex.split(line))
        watcher.start(capture.open(), options.notify, options.format, is_cell=True)
        capture.attach((sys.stdout, sys.stderr), shell.display_pub)
    shell.user_ns.pop("_exit_code", None)
    try:
        result = _run(shell, cell)
        status = shell.user_ns.get("_exit_code") or 0  # of the last `!` line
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


def _run(shell: Any, cell: str) -> object:
    """Not through `run_cell`, which would swallow an error, so that "Run all" went on after a failed training."""
    __tracebackhide__ = True
    source = shell.transform_cell(cell)
    name = shell.compile.cache(source, shell.execution_count)
    tree = shell.transform_ast(shell.compile.ast_parse(source, filename=name))
    last = tree.body.pop() if tree.body and isinstance(tree.body[-1], ast.Expr) else None
    spaces = shell.user_global_ns, shell.user_ns
    exec(shell.compile(tree, name, "exec"), *spaces)
    return eval(shell.compile(ast.Expression(last.value), name, "eval"), *spaces) if last else None


def _as_python_prints(error: BaseException) -> str:
    """IPython shows it only once the magic has returned."""
    frames = error.__traceback__
    while frames and frames.tb_frame.f_globals is globals():
        frames = frames.tb_next
    return "".join(traceback.format_exception(type(error), error, frames))

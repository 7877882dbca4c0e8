"""A live terminal monitor for text-to-speech training. From Python: `load`, `watch` and the `%%ttswatch` cell magic."""

import sys
from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from ttslog.events import UnreadableError
    from ttswatch.notebook.loaded import LoadedRun, load
    from ttswatch.notebook.magic import load_ipython_extension
    from ttswatch.notebook.watcher import Watcher, watch

__all__ = ["LoadedRun", "UnreadableError", "Watcher", "load", "load_ipython_extension", "watch"]

# Imported on first use, so that the command starts quickly and a training process is spared numpy and matplotlib.
_HOMES = {
    "UnreadableError": "ttslog.events",
    "LoadedRun": "ttswatch.notebook.loaded",
    "load": "ttswatch.notebook.loaded",
    "load_ipython_extension": "ttswatch.notebook.magic",
    "Watcher": "ttswatch.notebook.watcher",
    "watch": "ttswatch.notebook.watcher",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return __all__


if "IPython" in sys.modules and (_shell := sys.modules["IPython"].get_ipython()):
    __getattr__("load_ipython_extension")(_shell)

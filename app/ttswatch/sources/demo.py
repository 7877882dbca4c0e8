"""`--demo`: a bundled run that goes wrong, replayed as if it were training now."""

import threading
from importlib.resources import files

from ttswatch.sources.source import RunFiles, Source
from ttswatch.sources.spool import new_spool

_SHARE_AT_ONCE = 0.7
_REPLAY_SECONDS = 20
_BLOCK_START = b"\n   --> TIME"


class DemoSource(Source):
    label = "demo"
    on_this_machine = False

    def __init__(self) -> None:
        first, *rest = (files("ttswatch_demo") / "diverging.txt").read_bytes().split(_BLOCK_START)
        blocks = [first, *(_BLOCK_START + block for block in rest)]
        split = int(len(blocks) * _SHARE_AT_ONCE)
        self._spool = new_spool("demo")
        self._spool.write_bytes(b"".join(blocks[:split]))
        self._hurry = threading.Event()
        self._writer = threading.Thread(target=self._replay, args=(blocks[split:],), daemon=True)
        self._writer.start()

    def _replay(self, blocks: list[bytes]) -> None:
        with self._spool.open("ab", buffering=0) as spool:
            for block in blocks:
                self._hurry.wait(_REPLAY_SECONDS / len(blocks))
                spool.write(block)

    def locate(self) -> RunFiles:
        return RunFiles("demo (made-up data)", self.label, (self._spool,))

    def is_over(self) -> bool:
        return not self._writer.is_alive()

    def wait_for_everything(self) -> None:
        self._hurry.set()
        self._writer.join()

    def close(self) -> None:
        self.wait_for_everything()
        self._spool.unlink(missing_ok=True)

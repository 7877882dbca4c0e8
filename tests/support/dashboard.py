"""The real dashboard under Textual's pilot, fed from a watched log on the test's clock."""

import asyncio
import os
from pathlib import Path

from ttswatch.monitor.follower import Follower
from ttswatch.output.companions import Companions
from ttswatch.output.keep_good import Keeper
from ttswatch.tui.app import Dashboard


class Session:
    def __init__(self, watched):
        self.watched = watched
        self.bells = 0
        self._follower = Follower(watched.monitor)
        self._follower.latest = watched.snapshot
        self.app = Dashboard(self._follower, Companions(Keeper(always=False)))
        self.app.bell = self._count_bell
        self.pilot = None

    def _count_bell(self):
        self.bells += 1

    async def update(self):
        """Show the watched log's newest snapshot."""
        self._follower.latest = self.watched.snapshot
        for listener in self._follower.listeners:
            listener(self.watched.snapshot)
        await self.pilot.pause()

    async def text(self):
        await self.pilot.pause()
        return "\n".join(strip.text.rstrip() for strip in self.app.screen._compositor.render_strips())


def use_dashboard(watched, script, size=(120, 35)):
    """Runs `await script(session)` with the dashboard open, and returns its result."""

    async def run():
        session = Session(watched)
        async with session.app.run_test(size=size) as session.pilot:
            await session.pilot.pause()
            return await script(session)

    return asyncio.run(run())


def assert_matches_snapshot(text, path: Path):
    """UPDATE_SNAPSHOTS=1 make test writes them anew; read the diff before committing it."""
    if os.environ.get("UPDATE_SNAPSHOTS"):
        path.write_text(text + "\n", "utf-8")
    assert text + "\n" == path.read_text("utf-8")

"""The real dashboard under Textual's pilot, fed from a watched log on the test's clock."""

import asyncio
import os
import time
from pathlib import Path

from textual import events
from textual.keys import key_to_character

from support.terminal import PATIENCE
from ttswatch.monitor.fleet import Fleet
from ttswatch.monitor.monitor import Monitor
from ttswatch.output.companions import Companions
from ttswatch.output.keep_good import Keeper
from ttswatch.preferences import Preferences
from ttswatch.sources.local import LocalSource
from ttswatch.tui.app import Dashboard


class Session:
    """No thread reads the logs: `update` does, so that a test decides when the dashboard sees what."""

    def __init__(self, watched, companions=None, **preferences):
        self.watched = watched
        self.bells = 0
        paths = watched if isinstance(watched, list) else None
        self.fleet = Fleet([Monitor(LocalSource(str(path))) for path in paths] if paths else [watched.monitor])
        self.app = Dashboard(self.fleet, companions or Companions(Keeper(always=False)), Preferences(**preferences))
        self.app.bell = self._count_bell
        self.pilot = None
        self._read()

    def _count_bell(self):
        self.bells += 1

    def _read(self):
        for follower in self.fleet.followers:
            if isinstance(self.watched, list):
                getattr(follower, "search", lambda: None)()
                while follower.read() is None:
                    pass
            else:
                follower.publish(follower.runs[0], self.watched.snapshot)

    async def update(self):
        """Show the newest snapshots."""
        self._read()
        await self.pilot.pause()

    async def text(self):
        await self.pilot.pause()
        return "\n".join(strip.text.rstrip() for strip in self.app.screen._compositor.render_strips())

    async def press(self, *keys):
        """Gives what is shown afterwards."""
        await self.pilot.press(*keys)
        return await self.text()

    def type(self, *keys):
        """In one burst, as from a slow link."""
        for key in keys:
            self.app.post_message(events.Key(key, key_to_character(key)))

    async def wheel_up(self, x, y):
        self.app.post_message(events.MouseScrollUp(None, x, y, 0, 0, 0, False, False, False))
        await self.pilot.pause()

    def colours(self):
        segments = (segment for strip in self.app.screen._compositor.render_strips() for segment in strip)
        return {style.color.name for text, style, _ in segments if text.strip() and style and style.color}

    async def see(self, wanted):
        """For what another thread brings about."""
        deadline = time.monotonic() + PATIENCE
        while wanted not in (text := await self.text()):
            assert time.monotonic() < deadline, text
        return text


def use_dashboard(watched, script, size=(120, 35), **options):
    """Runs `await script(session)` on a watched log or a list of paths, and returns its result."""

    async def run():
        session = Session(watched, **options)
        async with session.app.run_test(size=size) as session.pilot:
            await session.pilot.pause()
            return await script(session)

    return asyncio.run(run())


def assert_matches_snapshot(text, path: Path):
    """UPDATE_SNAPSHOTS=1 make test writes them anew; read the diff before committing it."""
    if os.environ.get("UPDATE_SNAPSHOTS"):
        path.write_text(text + "\n", "utf-8")
    assert text + "\n" == path.read_text("utf-8")

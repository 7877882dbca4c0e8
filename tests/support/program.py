"""ttswatch as a program without a terminal."""

import contextlib
import json
import subprocess

from support.terminal import PATIENCE, TTSWATCH, eventually


def ttswatch(*arguments, **options):
    options = ({} if "input" in options else {"stdin": subprocess.DEVNULL}) | options
    command = [TTSWATCH, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, check=False, timeout=4 * PATIENCE, **options)


def reports(*arguments, **options):
    done = ttswatch("--json", *arguments, **options)
    assert done.stdout, done.stderr
    return [json.loads(line) for line in done.stdout.splitlines()]


class Background:
    """Its stdout and stderr go to one file, as under nohup or sbatch."""

    def __init__(self, folder, *arguments, name="output"):
        self._path = folder / name
        with self._path.open("ab") as output:
            command = [TTSWATCH, *map(str, arguments)]
            self.process = subprocess.Popen(command, cwd=folder, stdin=subprocess.DEVNULL, stdout=output, stderr=output)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        with contextlib.suppress(ProcessLookupError):
            self.process.kill()
        self.process.wait()

    @property
    def text(self):
        return self._path.read_text()

    def see(self, text):
        eventually(lambda: text in self.text, lambda: f"no {text!r} in\n{self.text}")

    def exit_status(self):
        eventually(lambda: self.process.poll() is not None, lambda: self.text)
        return self.process.returncode


def polled_until(monitor, condition):
    """The first snapshot of a live monitor that meets the condition."""
    seen = []

    def look():
        seen[:] = [monitor.poll(0.5)]
        return seen[0].loading is None and condition(seen[0]) and seen[0]

    return eventually(look, lambda: f"{seen[0].state.status} at {seen[0].state.run.step}: {seen[0].state.seen}")


def append(path, text):
    with path.open("a") as file:
        file.write(text)

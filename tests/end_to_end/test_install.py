import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from support.terminal import Terminal

CHECKOUT = Path(__file__).parents[2]
BIN = Path(sys.executable).parent
USER_ENVIRONMENT = dict(os.environ)  # with the installers' own configuration, which other tests hide
INSTALLERS = {"pipx": [BIN / "pipx", "install"], "uv": [BIN / "uv", "tool", "install"]}


def package(kind, folder):
    if kind == "wheel":
        subprocess.run([sys.executable, "-m", "pip", "wheel", "-q", "--no-deps", "-w", folder, CHECKOUT], check=True)
        return next(folder.glob("*.whl"))
    return CHECKOUT if kind == "checkout" else f"git+{CHECKOUT.as_uri()}"


@pytest.mark.install
@pytest.mark.parametrize("kind", ["checkout", "wheel", "git"])
@pytest.mark.parametrize("installer", INSTALLERS)
def test_an_installed_ttswatch_works_anywhere(installer, kind, tmp_path):
    homes = {"PIPX_HOME": "tools", "PIPX_BIN_DIR": "bin", "PIPX_MAN_DIR": "man"}
    homes |= {"UV_TOOL_DIR": "tools", "UV_TOOL_BIN_DIR": "bin"}
    environment = USER_ENVIRONMENT | {name: str(tmp_path / folder) for name, folder in homes.items()}
    command = [*INSTALLERS[installer], "--python", sys.executable, package(kind, tmp_path)]
    subprocess.run(command, env=environment, check=True)
    done = subprocess.run(
        [tmp_path / "bin/ttswatch", "--demo", "--json"], cwd=tmp_path, capture_output=True, check=False
    )
    assert json.loads(done.stdout)["health"] == "critical"
    with Terminal(tmp_path / "bin/ttswatch", "--demo", cwd=tmp_path) as terminal:
        terminal.see("(?s)demo.*running.*[\u2801-\u28ff]")

import json
import os
import subprocess
import sys

import pytest

import make
from support.logs import DEMO_LOGS, demo
from support.program import ttswatch


@pytest.mark.parametrize(
    ("name", "code", "status"), [("healthy.txt", 0, "finished"), ("colab-crash.txt", 1, "crashed")]
)
def test_json_and_its_exit_code(name, code, status):
    done = ttswatch(DEMO_LOGS / name, "--json")
    assert (done.returncode, json.loads(done.stdout)["status"], done.stderr) == (code, status, "")


def test_json_is_strict():
    assert (
        json.loads(ttswatch("--demo", "--json").stdout, parse_constant=pytest.fail)["metrics"]["train"]["loss"]["last"]
        is None
    )


def test_the_summary_says_what_the_screen_does():
    text = ttswatch(DEMO_LOGS / "healthy.txt", "--summary").stdout
    for part in (
        "Coqui · Glow-TTS  finished",
        "320 train steps logged, 16 evals",
        "1e-3 at step 2,000",
        "it was healthy",
    ):
        assert part in text


def test_a_report_reads_a_pipe_to_its_end_and_leaves_nothing_behind(private_home):
    assert json.loads(ttswatch("-", "--json", input=demo("healthy.txt")).stdout)["step"] == 7975
    assert not list(private_home.rglob("*.log"))


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (None, "no such file or folder"),
        (b"", "empty"),
        (b"PK\x03\x04" + bytes(range(256)) * 9, "binary"),
        (b"Collecting numpy\nInstalling collected packages: numpy\n", "no known training log format"),
        (b'{"cells": [{"outputs": [{"output_type": "stre', "not a whole notebook"),
    ],
)
def test_bad_input_gets_one_clear_line(tmp_path, content, cause):
    if content is not None:
        (tmp_path / "input").write_bytes(content)
    done = ttswatch("input", "--json", cwd=tmp_path)
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (2, "", 1)
    assert done.stderr.startswith("ttswatch: input: ")
    assert cause in done.stderr


def test_a_file_without_permission_gets_one_clear_line(tmp_path):
    (tmp_path / "log.txt").write_text(demo("healthy.txt"))
    (tmp_path / "log.txt").chmod(0)
    tmp_path.chmod(0o755)
    # Root may read anything, so it gives up its rights once the program is loaded.
    script = (
        "import os, sys, ttswatch.cli as cli; cli.main(['--json', sys.argv[1]]); os.geteuid() or os.seteuid(65534);"
        "sys.exit(cli.main(['--json', 'log.txt']))"
    )
    command = [sys.executable, "-c", script, DEMO_LOGS / "healthy.txt"]
    environment = os.environ | {"XDG_CONFIG_HOME": "/no/such/folder"}
    done = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True, check=False)
    assert (done.returncode, done.stderr) == (2, "ttswatch: log.txt: permission denied\n")


def test_reports_do_not_load_the_dashboard():
    script = (
        "import sys, ttswatch.cli as c; c.main(['--demo', '--json']); print({'textual', 'plotext'} & {*sys.modules})"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).endswith("set()\n")


def test_the_demo_logs_are_what_their_script_makes():
    assert {name: demo(name) for name in make.made_logs()} == make.made_logs()


@pytest.mark.parametrize("name", ["голос 声", os.fsdecode(b"caf\xe9")])
@pytest.mark.parametrize("locale", ["C", "C.UTF-8"])
def test_a_path_outside_ascii_works_in_any_locale(tmp_path, name, locale):
    (tmp_path / name).mkdir()
    (tmp_path / name / "trainer_0_log.txt").write_text(demo("healthy.txt"))
    for report in (["--json"], ["--summary"], ["--plain"], ["--csv", "-"]):
        done = ttswatch(tmp_path / name, *report, env=os.environ | {"LC_ALL": locale})
        assert (done.returncode, done.stderr, "7975" in done.stdout.replace(",", "")) == (0, "", True)

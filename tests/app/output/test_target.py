import errno
import os
import stat
import threading

import pytest

from support import logs
from support.watching import Watched
from ttslog.events import UnreadableError
from ttswatch.output.csv_report import write_csv
from ttswatch.output.html_report import write_html
from ttswatch.output.target import write_report

LOG = logs.START + logs.steps(loss=[2, 1])


@pytest.fixture
def snapshots(tmp_path):
    watched = Watched(tmp_path / "run", LOG)
    watched.monitor.close()
    return [watched.snapshot]


@pytest.mark.parametrize("write", [write_csv, write_html])
def test_only_an_earlier_report_is_replaced(write, snapshots, tmp_path):
    kept = {"run/trainer_0_log.txt": LOG, "run/just_opened.log": "", "metadata.csv": "a|b\n", "index.html": "<p>"}
    for name, content in kept.items():
        (tmp_path / name).write_text(content)
    (tmp_path / "link").symlink_to(tmp_path / "run/trainer_0_log.txt")
    for name in (*kept, "link"):
        with pytest.raises(UnreadableError, match="not an earlier report"):
            write(snapshots, str(tmp_path / name))
    assert {name: (tmp_path / name).read_text() for name in kept} == kept

    target = tmp_path / "report"
    target.touch(0o600)
    write(snapshots, str(target))
    alone = target.stat().st_size
    write(snapshots * 2, str(target))
    assert 0 < alone < target.stat().st_size
    assert stat.S_IMODE(target.stat().st_mode) == 0o600


@pytest.mark.parametrize(("name", "why"), [("missing/a.csv", "no such file"), ("run", "is a directory")])
def test_an_unwritable_target_is_one_clear_line(snapshots, tmp_path, name, why):
    with pytest.raises(UnreadableError, match=f"^cannot write .*{name}: {why}"):
        write_csv(snapshots, str(tmp_path / name))


@pytest.mark.parametrize(
    ("failure", "raised"),
    [(OSError(errno.ENOSPC, "No space left"), UnreadableError), (KeyboardInterrupt(), KeyboardInterrupt)],
)
def test_a_failure_half_way_leaves_the_earlier_report_and_nothing_else(tmp_path, failure, raised):
    def pieces():
        yield "report, second"
        raise failure

    target = tmp_path / "out"
    target.write_text("report, first")
    with pytest.raises(raised):
        write_report(pieces(), str(target), "report", [])
    assert (list(tmp_path.iterdir()), target.read_text()) == ([target], "report, first")


def test_a_link_is_written_through(tmp_path):
    (tmp_path / "link").symlink_to(tmp_path / "real")
    write_report(["report"], str(tmp_path / "link"), "report", [])
    assert (tmp_path / "real").read_text() == "report"


def test_a_named_pipe_is_written_to_and_not_replaced(tmp_path):
    pipe, received = tmp_path / "pipe", []
    os.mkfifo(pipe)
    reader = threading.Thread(target=lambda: received.append(pipe.read_text()), daemon=True)
    reader.start()
    write_report(["report"], str(pipe), "report", [])
    reader.join(30)
    assert (received, pipe.is_fifo()) == (["report"], True)

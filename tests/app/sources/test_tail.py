import errno
import os
import shutil
from pathlib import Path

import pytest

from support.logs import START, noisy, steps
from support.watching import Watched, points, report
from ttswatch.sources import tail

LOSSES = [round(each, 4) for each in noisy(200)]


def blocks(start, end):
    return steps(start, loss=LOSSES[start:end])


def assert_whole(snapshot, count):
    assert points(snapshot, "loss") == list(enumerate(LOSSES[:count]))


@pytest.fixture(params=["kept open", "reopened, as on Windows"])
def watched(request, tmp_path, monkeypatch):
    monkeypatch.setattr(tail, "KEEP_OPEN", request.param == "kept open")
    return Watched(tmp_path / "run", START + blocks(0, 100))


def test_truncation_continues_the_run(watched):
    watched.path.write_text("")
    assert_whole(watched.wait(1), 100)
    assert_whole(watched.append(blocks(100, 110)), 110)


def test_truncation_and_regrowth_between_two_polls(watched):
    watched.path.write_text(blocks(100, 200) + "\n" * 5000)
    assert_whole(watched.wait(1), 200)


def test_rotation_continues_the_run(watched):
    watched.path.rename(watched.path.with_suffix(".1"))
    watched.path.write_text(blocks(100, 110))
    assert_whole(watched.wait(1), 110)


def test_replacement_by_a_longer_copy_doubles_nothing(watched):
    watched.path.with_suffix(".part").write_text(START + blocks(0, 150))
    watched.path.with_suffix(".part").replace(watched.path)
    assert_whole(watched.wait(1), 150)


def test_a_copy_written_over_it_piece_by_piece_doubles_nothing(watched):
    content = START + blocks(0, 150)
    watched.path.write_text("")
    for start in range(0, len(content), 3000):
        watched.append(content[start : start + 3000])
    assert_whole(watched.snapshot, 150)
    assert report(watched.snapshot)["launches"] == 1


def test_another_run_with_the_same_banner_is_a_new_launch(watched):
    watched.path.write_text(START + steps(loss=[5.0] * 10))
    assert report(watched.wait(1))["launches"] == 2


def test_deletion_and_re_creation(watched):
    shutil.rmtree(watched.path.parent)
    assert_whole(watched.wait(1), 100)
    watched.path.parent.mkdir()
    watched.path.write_text(blocks(100, 105))
    assert_whole(watched.wait(1), 105)


def test_a_length_that_arrives_before_its_bytes(watched):
    more, end = blocks(100, 120).encode(), watched.path.stat().st_size
    watched.append(bytes(len(more)))
    with watched.path.open("r+b") as file:
        file.seek(end)
        file.write(more)
    assert_whole(watched.wait(1), 120)


@pytest.mark.parametrize("code", [errno.EIO, errno.ESTALE, errno.EACCES])
def test_a_file_that_errors_and_returns(watched, monkeypatch, code):
    def fail(*_, **__):
        raise OSError(code, os.strerror(code))

    with monkeypatch.context() as broken:
        broken.setattr(os, "fstat", fail)
        broken.setattr(Path, "open", fail)
        assert os.strerror(code).lower() in watched.wait(1).verdict.text
    assert "Cannot read" not in watched.wait(1).verdict.text
    assert_whole(watched.append(blocks(100, 110)), 110)


def test_coquis_last_line_is_read_from_the_folder_that_it_deleted(tmp_path):
    watched = Watched(tmp_path / "run", START + blocks(0, 5))
    with watched.path.open("a") as log:
        shutil.rmtree(watched.path.parent)
        log.write(" ! Run is removed from /runs/a\n")
    assert report(watched.wait(1))["status"] == "crashed"
    assert_whole(watched.snapshot, 5)


def test_a_deleted_folder_ends_the_run_even_without_that_line(watched):
    shutil.rmtree(watched.path.parent)
    assert "folder was deleted" in watched.wait(10).alerts[-1].message


def test_a_renamed_folder_is_still_followed(tmp_path):
    watched = Watched(tmp_path / "run", START + blocks(0, 5))
    watched.path = watched.path.parent.rename(tmp_path / "renamed") / watched.path.name
    assert report(watched.wait(10))["status"] == "running"
    assert_whole(watched.append(blocks(5, 9)), 9)


def test_as_on_windows_no_file_stays_open(tmp_path, monkeypatch):
    monkeypatch.setattr(tail, "KEEP_OPEN", False)
    watched = Watched(tmp_path, START + blocks(0, 5))
    assert watched.path not in [link.resolve() for link in Path("/dev/fd").iterdir()]

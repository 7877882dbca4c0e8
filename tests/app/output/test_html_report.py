import sys
from dataclasses import replace

import pytest

import coqui_writer as coqui
from support import event_files, logs, media
from support.pages import HOSTILE, HOSTILE_LOG, Page
from support.tables import snapshot_of
from support.watching import Watched, read
from ttslog.events import UnreadableError
from ttswatch.output.gallery import gallery
from ttswatch.output.html_report import write_html


@pytest.fixture
def page_of(tmp_path):
    def page(*snapshots):
        write_html(snapshots, str(tmp_path / "report.html"))
        return Page((tmp_path / "report.html").read_text("utf-8"))

    return page


def watched(folder, content, name="trainer_0_log.txt"):
    run = Watched(folder, content, name)
    run.monitor.close()
    return run.snapshot


def test_it_holds_the_verdict_charts_alerts_and_checkpoints(page_of, tmp_path):
    (tmp_path / "run").mkdir()
    (tmp_path / "run/checkpoint_10000.pth").write_bytes(bytes(2000))
    snapshot = watched(tmp_path / "run", logs.demo("diverging.txt"))
    page = page_of(snapshot)
    page.assert_inert()
    assert snapshot.verdict.text in page.text
    assert len(snapshot.alerts) > 1
    for alert in snapshot.alerts:
        assert f"{alert.heading}. {alert.message}{alert.advice}" in page.text
    assert f"GLOBAL_STEP: {snapshot.verdict.alert.step}" in page.text
    assert "10,000checkpoint_10000.pth2 kB" in page.text
    assert "8,000checkpoint_8000.pthgone" in page.text
    assert [picture[1:4] for picture in page.embedded("img")] == [b"PNG"]


def test_log_text_and_names_stay_text(page_of, tmp_path):
    name = "<script>a<\\script>\"'&amp;.txt"
    page = page_of(watched(tmp_path / "run", HOSTILE_LOG, name), snapshot_of({HOSTILE: [1, 2]}))
    page.assert_inert()
    assert f"ValueError: {HOSTILE}" in page.text
    assert name in page.text
    assert [image["alt"] for image in page.all("img")][1] == f"Charts by step of {HOSTILE}"
    assert len(page.all("style")) == 1


def test_a_start_that_failed_is_explained_without_charts(page_of):
    page = page_of(read(logs.START + logs.traceback("RuntimeError: CUDA out of memory.")))
    assert "failed before any step" in page.text
    assert not page.all("img")


def test_several_runs_are_listed_first(page_of):
    page = page_of(snapshot_of({"loss": [1]}, "first"), snapshot_of({"loss": [2]}, "second"))
    assert [link["href"] for link in page.all("a")] == [f"#{each['id']}" for each in page.all("header")]
    assert len(page.all("a")) == 2


def test_the_best_model_is_listed_however_old_and_the_rest_are_counted(page_of):
    saves = "".join(logs.steps(step, loss=[1]) + coqui.checkpoint(step) for step in range(2, 52))
    page = page_of(read(logs.START + logs.steps(loss=[1]) + coqui.best_model(1) + saves))
    assert "best_model_1.pthnot knownthe trainer's best" in page.text
    assert "And 21 earlier checkpoints" in page.text


def test_without_matplotlib_it_says_what_to_install(page_of, monkeypatch, tmp_path):
    monkeypatch.setitem(sys.modules, "matplotlib", None)
    with pytest.raises(UnreadableError, match="pip install matplotlib"):
        page_of(snapshot_of({"loss": [1]}))
    assert not list(tmp_path.iterdir())


def with_events(folder, *records):
    folder.mkdir(exist_ok=True)
    (folder / event_files.NAME).write_bytes(event_files.OPENING + b"".join(records))
    return watched(folder, logs.START + logs.steps(loss=[2, 1]))


def test_it_plays_the_newest_test_audio_and_shows_alignments_first(page_of, tmp_path):
    snapshot = with_events(
        tmp_path / "run",
        media.audio(10, "TestAudios/0-audio", media.wav("old")),
        media.audio(20, "TestAudios/0-audio", media.wav("test")),
        media.image(20, "TestFigures/0-alignment", media.png("alignment")),
        media.audio(21, f"TrainAudios/{HOSTILE}", media.wav("train")),
        *(media.image(21, f"TestFigures/{index}-spectrogram", media.png("other")) for index in range(10)),
    )
    page = page_of(snapshot)
    page.assert_inert()
    assert page.embedded("audio") == [media.wav("test"), media.wav("train")]
    assert page.embedded("img")[1:] == [media.png("alignment"), *[media.png("other")] * 8]
    assert "TestAudios/0-audio · step 20" in page.text
    assert HOSTILE in page.text
    assert "2 more samples" in page.text


def test_audio_leaves_room_for_images_and_both_stay_within_the_limit(tmp_path):
    clips = (media.audio(1, f"clip {index}", media.wav("a", 2400)) for index in range(8))
    page = Page(gallery(with_events(tmp_path, *clips, media.image(1, "align", media.png("b", 2000))), 10_000))
    assert (len(page.all("audio")), len(page.all("img"))) == (3, 1)


def test_another_runs_audio_is_never_played(tmp_path):
    with_events(tmp_path / "inner", media.audio(1, "voice", media.wav("inner")))
    snapshot = with_events(tmp_path, media.audio(0, "voice", media.wav("outer")))
    assert Page(gallery(snapshot, 10_000)).embedded("audio") == [media.wav("outer")]
    seen = snapshot.state.seen
    remote = replace(snapshot.state, seen=replace(seen, folder=seen.folder._replace(host="box")))
    assert not Page(gallery(replace(snapshot, state=remote), 10_000)).all("audio")

import subprocess
import sys

import pandas
import pytest

import coqui_writer as coqui
import ttswatch
from support import logs
from support.pages import HOSTILE, HOSTILE_LOG, Page

RESUMED = (
    logs.START
    + logs.steps(loss=[5, 4, 3, 9], grad_norm=[None, 1, 1, 1])
    + coqui.startup(restored=2)
    + coqui.epoch(0, 9)
    + logs.steps(3, loss=[2, -1])
    + coqui.evaluation({"loss": 0.5})
)


@pytest.fixture
def load(tmp_path):
    def loaded(content):
        (tmp_path / "log.txt").write_text(content)
        return ttswatch.load(tmp_path / "log.txt")

    return loaded


def test_curves_are_arrays_of_the_branch_that_went_on(load):
    run = load(RESUMED)
    steps, values = run.train["loss"]
    assert (steps.tolist(), values.tolist()) == ([0, 1, 2, 3, 4], [5, 4, 3, 2, -1])
    assert run.train["grad_norm"].steps.tolist() == [1, 2]
    assert run.eval["loss"].values.tolist() == [0.5]
    values[:] = 0
    assert run.to_dict()["metrics"]["train"]["loss"] == {"count": 6, "last": -1, "min": -1, "max": 9}


def test_it_says_what_json_says(load):
    run = load(logs.demo("diverging.txt"))
    report = run.to_dict()
    for key in ("trainer", "model", "headline", "step", "status", "health", "verdict"):
        assert getattr(run, key) == report[key]
    assert [alert.kind for alert in run.alerts if alert.active][-2:] == ["divergence", "nan"]
    assert [each.step for each in run.checkpoints] == [each["step"] for each in report["checkpoints"]]
    assert "CRITICAL nan at step 11,550" in str(run)


def test_the_frame_is_the_csv(load, tmp_path):
    run = load(RESUMED)
    run.to_csv(tmp_path / "run.csv")
    written, frame = pandas.read_csv(tmp_path / "run.csv", parse_dates=["time"]), run.to_frame()
    assert len(frame) == 10
    pandas.testing.assert_frame_equal(frame, written.astype(frame.dtypes))
    assert list(load(logs.START).to_frame()) == list(frame)


def test_in_a_notebook_log_text_stays_text(load):
    page = Page(load(HOSTILE_LOG)._repr_html_())
    page.assert_inert()
    assert f"ValueError: {HOSTILE}" in page.text
    assert {"tex2jax_ignore", "mathjax_ignore"} < set(page.all("div")[0]["class"].split())


def test_without_matplotlib_a_notebook_still_gets_the_verdict(load, monkeypatch):
    monkeypatch.setitem(sys.modules, "matplotlib", None)
    run = load(logs.demo("healthy.txt"))
    text = Page(run._repr_html_()).text
    assert run.verdict in text
    assert "pip install matplotlib" in text


def test_bad_input_is_one_clear_error(tmp_path):
    with pytest.raises(ttswatch.UnreadableError, match="nowhere: no such file or folder"):
        ttswatch.load(tmp_path / "nowhere")
    with pytest.raises(ttswatch.UnreadableError, match=r"unknown format; known are .*coqui"):
        ttswatch.load(logs.DEMO_LOGS / "healthy.txt", format="cocky")


def test_nothing_heavy_is_imported_before_it_is_needed():
    script = f"""
import sys, ttswatch
heavy = lambda: sorted({{"numpy", "matplotlib", "pandas", "IPython", "textual", "apprise"}} & set(sys.modules))
ttswatch.watch, ttswatch.load_ipython_extension
print(heavy())
ttswatch.load({str(logs.DEMO_LOGS / "healthy.txt")!r})
print(heavy())
"""
    printed = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout
    assert printed.splitlines() == ["[]", "['numpy']"]


def test_it_ends_a_cell_as_charts_with_the_verdict(kernel):
    cell = kernel.run(f"import ttswatch\nttswatch.load({str(logs.DEMO_LOGS / 'diverging.txt')!r})")
    assert len(cell.outputs) == 1
    assert "became NaN at step 11,550" in cell.page.text
    assert cell.page.embedded("img")[0].startswith(b"\x89PNG")

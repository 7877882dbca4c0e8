import json

from support.logs import START, steps, traceback
from support.watching import Watched, points, read, report


def stream(text, name="stdout"):
    return {"output_type": "stream", "name": name, "text": text.splitlines(keepends=True)}


def error(text):
    return {"output_type": "error", "ename": "Error", "evalue": "", "traceback": text.splitlines()}


def notebook(*cells):
    code = [{"cell_type": "code", "source": [steps(70, loss=[7.0])], "outputs": outputs} for outputs in cells]
    return json.dumps(
        {"cells": [{"cell_type": "markdown", "source": [START + steps(90, loss=[9.0])]}, *code]}, indent=1
    )


def test_only_outputs_are_read():
    assert points(read(notebook([stream(START + steps(loss=[1.0]))]), "run.ipynb"), "loss") == [(0, 1.0)]


def test_a_line_cut_by_the_other_stream_is_put_together():
    first, second = (START + steps(loss=[1.25])).split("1.2", 1)
    outputs = [stream(first + "1.2", "stderr"), stream("77 clips\n"), stream(second, "stderr")]
    assert points(read(notebook(outputs), "run.ipynb"), "loss") == [(0, 1.25)]


def test_only_the_training_cells_error_is_a_crash():
    training, failure = stream(START + steps(loss=[1.0])), error(traceback("OSError: x"))
    assert report(read(notebook([failure], [training], [failure]), "run.ipynb"))["status"] == "running"
    assert report(read(notebook([training, failure]), "run.ipynb"))["status"] == "crashed"


def test_a_notebook_saved_again_is_reread_and_a_half_saved_one_loses_nothing(tmp_path):
    watched = Watched(tmp_path, notebook([stream(START + steps(loss=[1.0]))]), "run.ipynb")
    later = notebook([stream(START + steps(loss=[1.0, 0.5]))])
    watched.path.write_text(later[:200])
    assert points(watched.wait(1), "loss") == [(0, 1.0)]
    watched.path.write_text(later)
    assert points(watched.wait(1), "loss") == [(0, 1.0), (1, 0.5)]
    assert watched.snapshot.state.seen.problem is None


def test_saving_a_ruined_notebook_again_does_not_ring_again(tmp_path):
    watched = Watched(tmp_path, notebook([stream(START + steps(loss=[1.0]))]), "run.ipynb")
    for count in (2, 3, 4):
        watched.path.write_text(notebook([stream(START + steps(loss=[1.0] + [float("nan")] * count))]))
        watched.wait(60)
    assert len(watched.snapshot.rung) == 1

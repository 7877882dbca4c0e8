import pytest

from support.logs import KEPT, START, steps, traceback
from support.watching import read
from ttslog.events import UnreadableError
from ttswatch.alerts import doctor

LIBRARY = "/venv/lib/python3.11/site-packages"
CHAINED = "\nDuring handling of the above exception, another exception occurred:\n\n"
KNOWN = [
    ("RuntimeError:  [!] NaN loss with loss_dur.", "", "mixed_precision=False"),
    ("ZeroDivisionError: float division by zero", "apex/amp/scaler.py:unscale", "without fp16"),
    (
        "RuntimeError: min(): Expected reduction dim to be specified for input.numel() == 0.",
        "transforms.py:rational_quadratic_spline",
        "divergence",
    ),
    ("bdb.BdbQuit", "", "debugger"),
    ("ValueError: This file contains pickled (object) data.", "", ".npy"),
    ("AssertionError: len(DataLoader) returns 0.", "trainer.py:get_eval_dataloader", "eval_split_size"),
    ("RuntimeError:  [!] No samples left", "", "training set is empty"),
    ("RecursionError: maximum recursion depth exceeded", "xtts/trainer/dataset.py:__getitem__", "debug_loading"),
    ("IndexError: list index out of range", "datasets/formatters.py:ljspeech", "three columns"),
    ("RuntimeError: shape '[1, 1, 400]' is invalid for input of size 800", "", "mono"),
    ("ValueError: 44100 SR doesn't match target 22050 SR", "", "Resample"),
    ("RuntimeError: The expanded size of the tensor (32) must match", "commons.py:slice_segments", "tiny wav"),
    ("RuntimeError: CUDA error: device-side assert triggered", "", "symbol"),
    ("ValueError: (InvalidArgument) The value for expand_v2 op is wrong", "", "alignment"),
    ("RuntimeError: The size of tensor a (9) must match the size of tensor b", "RVC/train.py:run", "experiment name"),
    ("FileNotFoundError: [Errno 2] No such file or directory: 'a/1.wav'", "", "dataset's root"),
    ("torch.cuda.OutOfMemoryError: CUDA out of memory.", "", "smaller batch"),
    ("RuntimeError: DataLoader worker (pid 7) is killed by signal: Bus error.", "", "--shm-size"),
    ("RuntimeError: DataLoader worker (pid 7) is killed by signal: Killed.", "", "fewer loader workers"),
    ("RuntimeError: [enforce fail at inline_container.cc:424] . unexpected pos 64 vs 0", "", "empty the bin"),
    ("OSError: [Errno 107] Transport endpoint is not connected", "", "remount"),
    (
        "RuntimeError: An attempt has been made to start a new process before the\n    current process has finished",
        "",
        "__main__",
    ),
    ("Exception:  [!] No espeak backend found.", "", "espeak-ng"),
    ("_pickle.UnpicklingError: Weights only load failed.", "", "below 2.6"),
    ("RuntimeError: Error(s) in loading state_dict for T:\n\tsize mismatch for embedding.weight: x", "", "symbols"),
    (
        'RuntimeError: Error(s) in loading state_dict for T:\n\tMissing key(s) in state_dict: "emb_g.weight"',
        "",
        "single",
    ),
    ("RuntimeError: Error(s) in loading state_dict for T:\n\tsize mismatch for dec.ups.0.bias: x", "", "--quality"),
    ("RuntimeError: PytorchStreamReader failed reading zip archive: failed finding central directory", "", "cut short"),
    ("RuntimeError: cuFFT error: CUFFT_INTERNAL_ERROR", "", "CUDA 11.8"),
    ("AttributeError: 'FigureCanvasAgg' object has no attribute 'tostring_rgb'", "", "matplotlib<3.10"),
    ("MisconfigurationException: You restored a checkpoint with current_epoch=2164", "", "max_epochs"),
    ("UnboundLocalError: local variable 'ref' referenced before assignment", "", "diff_epoch"),
]
LAST_WORDS = [
    ("slurmstepd: error: Detected 1 oom_kill event in StepId=5.batch.", "--mem"),
    ("[E] Watchdog caught collective operation timeout: WorkNCCL(SeqNum=5)", "any rank"),
    ("Killed", "RAM"),
]


def crash(text):
    return read(START + steps(loss=[1.0]) + text).alerts[-1]


@pytest.mark.parametrize(("error", "place", "advice"), KNOWN, ids=[row[2] for row in KNOWN])
def test_known_errors(error, place, advice):
    file, _, function = place.partition(":")
    assert advice in crash(traceback(error, *[(f"{LIBRARY}/{file}", 5, function)] * bool(place))).advice


@pytest.mark.parametrize(("line", "advice"), LAST_WORDS)
def test_known_last_words_without_a_traceback(line, advice):
    alert = crash(f"{line}\n")
    assert (alert.kind, advice in alert.advice) == ("crash", True)


def test_an_unknown_error_shows_its_type_message_and_the_users_own_frame():
    frames = ("/me/data.py", 49, "load"), (f"{LIBRARY}/numpy/io.py", 3, "read")
    assert crash(traceback("KeyError: 'pitch'", *frames)).message.endswith(
        "KeyError: 'pitch' (data.py line 49, in load)."
    )


@pytest.mark.parametrize(
    "chain",
    [
        ["NotImplementedError:  [!] `optimize()` is not implemented.", "KeyError: 'real'"],
        ["KeyError: 'real'", "PermissionError: [WinError 32] in use: 'C:/run/trainer_0_log.txt'"],
        ["KeyError: 'real'", "OSError: [Errno 39] Directory not empty: 'run'"],
        ["KeyError: 'real'", "SystemExit: 1"],
        ["KeyError: 'real'", "torch.distributed.elastic.multiprocessing.errors.ChildFailedError: "],
        ["KeyError: Caught KeyError in DataLoader worker process 0.", "KeyError: 'real'"],
    ],
)
def test_the_real_cause_is_found_among_chained_and_clean_up_errors(chain):
    assert "KeyError: 'real'" in crash(KEPT + CHAINED.join(map(traceback, chain))).message


def test_the_first_known_error_outranks_its_fallout():
    assert "out of memory" in crash(traceback("RuntimeError: CUDA out of memory.") + LAST_WORDS[1][0] + "\n").message


def test_an_unconfirmed_fix_is_worded_as_something_to_try():
    assert "To try: look for an earlier error" in crash(LAST_WORDS[1][0] + "\n").advice


def test_every_confirmed_fix_has_a_public_source():
    assert all(each.source.startswith("https://") for each in doctor.built_in_diagnoses() if each.confirmed)


def write_user_file(text):
    doctor.user_file().parent.mkdir(parents=True)
    doctor.user_file().write_text(text, "utf-8-sig")


def test_a_users_own_diagnosis_comes_first():
    write_user_file('[[diagnosis]]\npattern = "CUDA out of memory in the lab"\ncause = "Ask Kim to stop her job."\n')
    assert crash(traceback("RuntimeError: CUDA out of memory in the lab")).advice == "Ask Kim to stop her job."


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("[[diagnosis]]\npattern = oops", "line 2"),
        ('[[diagnosis]]\ncause = "x"', "no pattern"),
        ('[[diagnosis]]\npattern = "x"\nfixx = "y"', "fixx"),
        ('[[diagnosis]]\npattern = "("', "missing"),
        ("diagnosis = 3", "diagnosis"),
    ],
)
def test_a_mistake_in_the_users_file_is_named(text, cause):
    write_user_file(text)
    with pytest.raises(UnreadableError, match=f"diagnoses.toml.*{cause}"):
        doctor.user_diagnoses()

import json
import math
import shlex

import pytest

from support.logs import KEPT, START, noisy, steps, traceback
from support.receiver import HANG, SECRET, Receiver
from support.terminal import eventually
from support.watching import Watched
from ttswatch.output.notify import ENDINGS, WARNINGS, Notifier, Patience

HEALTHY = START + steps(loss=noisy(40))
NAN = steps(40, loss=[math.nan] * 3)
PASSING_NAN = steps(40, loss=["1.0  (nan)", 1.0])
INTERRUPTED_BY_SLURM = "slurmstepd: error: *** JOB 7 ON a CANCELLED AT 2026-03-01T10:00:00 DUE TO TIME LIMIT ***\n"
HASTY = Patience(pauses=(0, 0, 0))


def follow(notifier, watched, *pieces):
    notifier.consider(watched.snapshot)
    for piece in pieces:
        notifier.consider(watched.append(piece))
        notifier.consider(watched.wait(2))
        notifier.consider(watched.wait(2))


def sent_to_command(tmp_path, history, *pieces, also=()):
    out = tmp_path / "alerts.jsonl"
    out.touch()
    notifier = Notifier([], f"cat >> {shlex.quote(str(out))}", also)
    follow(notifier, Watched(tmp_path / "run", history), *pieces)
    notifier.close()
    assert notifier.notices() == []
    return [json.loads(line) for line in out.read_text().splitlines()]


def test_a_receiver_that_fails_hangs_and_then_accepts_gets_the_alert_once(tmp_path):
    with Receiver(500, HANG) as receiver:
        notifier = Notifier([receiver.url], patience=HASTY)
        follow(notifier, Watched(tmp_path / "voice", HEALTHY), NAN, steps(43, loss=[math.nan] * 9))
        shown = eventually(notifier.notices)
        eventually(lambda: receiver.accepted)
        notifier.close()
    assert shown == ["Could not notify json://: the server answered 500. Trying again."]
    assert (receiver.requests, notifier.notices()) == (3, [])
    [message] = receiver.accepted
    assert (message["title"], message["type"]) == ("voice: CRITICAL nan at step 40", "failure")
    assert message["message"].startswith("loss became NaN at step 40")


def test_giving_up_is_shown_without_the_secret(tmp_path, capfd, caplog):
    with Receiver(401, 401) as receiver:
        notifier = Notifier([receiver.url], patience=Patience(pauses=(0,)))
        follow(notifier, Watched(tmp_path, HEALTHY), NAN)
        eventually(lambda: "Gave up" in "".join(notifier.notices()))
    assert notifier.notices() == ["Could not notify json://: the server answered 401. Gave up."]
    assert SECRET not in "".join(capfd.readouterr()) + caplog.text


def test_a_command_that_hangs_is_ended_at_the_time_limit(tmp_path):
    notifier = Notifier([], "sleep 600", patience=Patience(attempt=0.2, pauses=()))
    follow(notifier, Watched(tmp_path, HEALTHY), NAN)
    assert eventually(notifier.notices) == [
        "Could not notify the --on-alert command: no answer in 0.2 seconds. Gave up."
    ]


def test_closing_does_not_sit_out_a_long_pause_or_a_hung_command(tmp_path):
    flag = shlex.quote(str(tmp_path / "tried"))
    second_time_lucky = Notifier([], f"test -e {flag} || ! touch {flag}", patience=Patience(pauses=(3600,)))
    hung = Notifier([], "sleep 600", patience=Patience(attempt=3600, closing=0.3))
    for notifier in (second_time_lucky, hung):
        follow(notifier, Watched(tmp_path / "run", HEALTHY), NAN)
        notifier.close()
    assert second_time_lucky.notices() == []
    assert eventually(hung.notices)[0].endswith("Gave up.")


def test_a_command_gets_the_alert_as_json_and_log_text_stays_text(tmp_path):
    error = f"ValueError: $(touch {tmp_path}/ran) `touch {tmp_path}/ran` <script> =cmd"
    [alert] = sent_to_command(tmp_path, HEALTHY, KEPT + traceback(error))
    assert [alert[key] for key in ("kind", "severity", "step", "run")] == ["crash", "critical", 39, "run"]
    assert error in alert["message"]
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    ("history", "news", "also", "kinds"),
    [
        (HEALTHY + NAN, [], [WARNINGS, ENDINGS], []),
        (HEALTHY + NAN, [steps(43, loss=[math.nan]), steps(44, loss=[math.nan])], [], ["nan"]),
        (HEALTHY, [PASSING_NAN], [ENDINGS], []),
        (HEALTHY, [PASSING_NAN, steps(42, loss=[1.0])], [WARNINGS], ["nan"]),
        (HEALTHY + PASSING_NAN, [steps(42, loss=[1.0])], [WARNINGS], []),
        (HEALTHY, [INTERRUPTED_BY_SLURM], [WARNINGS], []),
        (HEALTHY, [INTERRUPTED_BY_SLURM], [ENDINGS], ["stopped"]),
    ],
    ids=["history", "old trouble", "no warnings", "a warning", "an old warning", "no endings", "an ending"],
)
def test_what_is_sent(tmp_path, history, news, also, kinds):
    assert [alert["kind"] for alert in sent_to_command(tmp_path, history, *news, also=also)] == kinds


def test_a_url_that_cannot_work_is_found_without_sending_or_quoting_it():
    with Receiver() as receiver:
        mistakes = Notifier([receiver.url, f"nosuch://{SECRET}", SECRET]).mistakes()
    assert mistakes == [
        "cannot notify nosuch:// (number 2): not a URL that Apprise understands",
        "cannot notify the URL (number 3): not a URL that Apprise understands",
    ]
    assert receiver.requests == 0

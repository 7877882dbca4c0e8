"""Asks Slurm about one job."""

import os
import re
import subprocess
from pathlib import Path
from typing import NamedTuple

from ttslog.events import Outcome, UnreadableError
from ttswatch.run.surroundings import Exit

_TIME_LIMIT = 30
_PLACEHOLDER = re.compile(r"%(\d{0,2})([%AaJjNnstux])")
_DURATION = re.compile(r"(?:(\d+)-)?(\d+):(\d+):(\d+)")
_ENDINGS = {
    "COMPLETED": Exit(Outcome.FINISHED, "completed"),
    "CANCELLED": Exit(Outcome.INTERRUPTED, "was cancelled"),
    "TIMEOUT": Exit(Outcome.TIME_LIMIT, "reached its time limit"),
    "DEADLINE": Exit(Outcome.TIME_LIMIT, "reached its deadline"),
    "PREEMPTED": Exit(Outcome.TIME_LIMIT, "was preempted, and not requeued"),
    "FAILED": Exit(Outcome.CRASHED, "failed"),
    "OUT_OF_MEMORY": Exit(Outcome.CRASHED, "ran out of memory", "That is the job's RAM, not the GPU's: raise --mem."),
    "NODE_FAIL": Exit(Outcome.CRASHED, "lost its node", "The model is not at fault. Resume from the last checkpoint."),
    "BOOT_FAIL": Exit(Outcome.CRASHED, "got a node that did not start", "Submit it again."),
}


class UnknownJobError(UnreadableError):
    """Slurm answered, and has no such job."""


class JobRecord(NamedTuple):
    state: str
    name: str
    folder: Path
    outputs: tuple[Path, ...]  # stderr first, where Coqui writes
    reason: str = ""
    exit_code: str = "0:0"
    seconds_left: float | None = None

    def exit(self, job_id: str) -> Exit | None:
        ending = _ENDINGS.get(self.state)
        if ending is None:
            return None
        status, _, signal = self.exit_code.partition(":")
        how = f" on signal {signal}" if signal.strip("0") else f" with exit code {status}"
        return ending._replace(reason=f"job {job_id} {ending.reason}{how * (self.state == 'FAILED')}")


def ask_about(job_id: str) -> JobRecord:
    """The controller forgets a job minutes after its end; accounting, where there is any, does not."""
    try:
        shown = _run("scontrol", "show", "job", job_id)
    except OSError:
        raise UnreadableError("scontrol is not on this machine; run ttswatch on the cluster's login node") from None
    if shown.returncode == 0:
        return _from_controller(job_id, os.fsdecode(shown.stdout))
    if b"Invalid job id" not in shown.stderr + shown.stdout:
        said = os.fsdecode(shown.stderr).strip().rpartition("\n")[2]
        raise UnreadableError(f"Slurm does not answer: {said}")
    return _from_accounting(job_id)


def _run(*command: str) -> "subprocess.CompletedProcess[bytes]":
    try:
        return subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, timeout=_TIME_LIMIT, check=False)
    except subprocess.TimeoutExpired:
        raise UnreadableError(f"Slurm does not answer in {_TIME_LIMIT} seconds") from None


def _from_controller(job_id: str, text: str) -> JobRecord:
    records = re.split(r"(?m)^(?=JobId=)", text)[1:]
    if len(records) != 1:
        _refuse_array(job_id)
    first, _, rest = records[0].partition("\n")
    identity, _, name = first.partition(" JobName=")
    # A path has its line to itself, and may hold spaces. Of other keys the first counts: a comment may quote any.
    fields = dict(reversed(re.findall(r"(?<!\S)(\w+)=(\S*)", f"{identity}\n{rest}")))
    fields |= dict(re.findall(r"(?m)^ +(WorkDir|StdOut|StdErr)=(.*)$", rest)) | {"JobName": name.strip()}
    limit, used = _seconds(fields.get("TimeLimit", "")), _seconds(fields.get("RunTime", ""))
    left = None if limit is None or used is None else limit - used
    return _record(fields)._replace(reason=fields.get("Reason", ""), seconds_left=left)


def _from_accounting(job_id: str) -> JobRecord:
    columns = {"JobIDRaw": "JobId", "State": "JobState", "User": "UserId"}
    always = [*columns, "ExitCode", "JobName", "WorkDir"]
    for names in ([*always, "StdOut", "StdErr"], always):  # it knows the output's path from Slurm 24.05
        try:
            listed = _run("sacct", "-XnP", "--delimiter=\t", "-j", job_id, "-o", ",".join(names))
        except OSError:
            break
        if listed.returncode or not (rows := os.fsdecode(listed.stdout).splitlines()):
            continue
        if len(rows) > 1:
            _refuse_array(job_id)
        fields = {columns.get(name, name): value for name, value in zip(names, rows[0].split("\t"), strict=False)}
        array, _, task = job_id.partition("_")
        fields |= {"ArrayJobId": array, "ArrayTaskId": task} if task else {}
        return _record(fields | {"StdOut": fields.get("StdOut") or f"slurm-{job_id}.out"})
    raise UnknownJobError("Slurm knows no such job")


def _refuse_array(job_id: str) -> None:
    raise UnreadableError(f"this is several jobs; name one of them, such as slurm:{job_id}_1")


def _record(fields: dict[str, str]) -> JobRecord:
    folder = Path(fields.get("WorkDir", ""))
    named = [fields.get(key, "") for key in ("StdErr", "StdOut")]
    outputs = dict.fromkeys(
        folder / _filled_in(each, fields) for each in named if each not in ("", "(null)", os.devnull)
    )
    state = fields.get("JobState", "").partition(" ")[0]  # accounting says "CANCELLED by 1000"
    return JobRecord(state, fields.get("JobName", ""), folder, tuple(outputs), exit_code=fields.get("ExitCode", "0:0"))


def _filled_in(pattern: str, fields: dict[str, str]) -> str:
    """Slurm fills in only some of a file name's placeholders when it shows it, and which depends on its version."""
    job = fields.get("JobId", "")
    values = {"%": "%", "j": job, "J": job, "A": fields.get("ArrayJobId", job), "n": "0", "t": "0", "s": "batch"}
    values |= {"a": fields.get("ArrayTaskId", "4294967294"), "N": fields.get("BatchHost", "")}
    values |= {"u": fields.get("UserId", "").partition("(")[0], "x": fields.get("JobName", "")}

    def value(found: re.Match[str]) -> str:
        return values[found[2]].zfill(min(10, int(found[1] or 0)) if values[found[2]].isdecimal() else 0)

    return _PLACEHOLDER.sub(value, pattern)


def _seconds(text: str) -> float | None:
    found = _DURATION.fullmatch(text)
    if found is None:
        return None
    days, hours, minutes, seconds = (int(part or 0) for part in found.groups())
    return ((days * 24 + hours) * 60 + minutes) * 60 + seconds

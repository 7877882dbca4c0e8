"""Follows a job's output file, and its state through the queue, requeues and its end."""

import re
import threading
import time
from pathlib import Path

from ttslog.events import Outcome, UnreadableError
from ttswatch.run.surroundings import Exit, Job
from ttswatch.sources.local import LocalSource
from ttswatch.sources.slurm.jobs import JobRecord, UnknownJobError, ask_about
from ttswatch.sources.source import Outside, RunFiles, Source

_SOONEST, _LATEST = 2.0, 30.0  # seconds between questions: soon after a change, and then sparing the controller
_PATIENCE_SHARE = 0.1  # of the time since the last change
_WORDS = {"COMPLETING": "ending", "CONFIGURING": "starting"}


class SlurmSource(Source):
    ends_with_log = False
    on_this_machine = False

    def __init__(self, label: str, job_id: str) -> None:
        if not re.fullmatch(r"[0-9]+(?:[_+][0-9]+)?", job_id):
            raise UnreadableError("a job is named by its number, such as slurm:1234 or slurm:1234_5")
        self.label, self._id = label, job_id
        self._record = ask_about(job_id)
        self._outside = self._describe(self._record, self._record.exit(job_id))
        self._folder = LocalSource(str(self._record.folder))
        self._closed = threading.Event()
        self._asker: threading.Thread | None = None

    def locate(self) -> RunFiles | None:
        """A job with no output file, such as an interactive one, is followed by the runs in its working folder."""
        record = self._record
        if not record.outputs:
            return self._folder.locate()
        return RunFiles(f"{record.name} (job {self._id})", self.label, record.outputs)

    def why_empty(self) -> str:
        return f"the job has no output file, and there is no training log in {self._record.folder}"

    def observe(self) -> Outside:
        if self._asker is None:
            self._asker = threading.Thread(target=self._keep_asking, daemon=True)
            self._asker.start()
        return self._outside

    def find_named(self, folder: str) -> Path | None:
        return super().find_named(str(self._record.folder / folder))

    def writer_ended(self) -> bool:
        return self._outside.exit is not None

    def close(self) -> None:
        self._closed.set()

    def _keep_asking(self) -> None:
        changed = time.monotonic()
        while not self.writer_ended():
            if self._closed.wait(min(_LATEST, max(_SOONEST, _PATIENCE_SHARE * (time.monotonic() - changed)))):
                return
            try:
                record = ask_about(self._id)
            except UnknownJobError:
                forgotten = Exit(Outcome.UNEXPLAINED, f"Slurm no longer knows job {self._id}")
                self._outside = Outside(self._record.exit(self._id) or forgotten)
            except UnreadableError as error:
                job = self._outside.job
                self._outside = Outside(job=Job(str(error), bool(job and job.running)))
            else:
                # An ending counts when it is seen twice: a requeue may follow it, and a shared disk lags behind.
                same = record.state == self._record.state
                changed = changed if same else time.monotonic()
                self._record = record
                self._outside = self._describe(record, record.exit(self._id) if same else None)

    def _describe(self, record: JobRecord, ending: Exit | None) -> Outside:
        if ending:
            return Outside(ending)
        word = "ending" if record.exit(self._id) else _WORDS.get(record.state, record.state.lower().replace("_", " "))
        why = f" ({record.reason})" if record.state == "PENDING" and record.reason not in ("", "None") else ""
        ends_at = None if record.seconds_left is None else time.time() + record.seconds_left
        return Outside(job=Job(f"job {self._id} is {word}{why}", record.state == "RUNNING", ends_at))

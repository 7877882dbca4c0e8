"""`--notify` and `--on-alert`: what is sent, when, and how often it is tried."""

import os
import socket
import threading
import time
from collections.abc import Collection, Hashable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

from ttswatch.alerts.alert import ENDING_KINDS, Alert, Severity
from ttswatch.monitor.monitor import SETTLING_SECONDS
from ttswatch.monitor.snapshot import Snapshot
from ttswatch.output import URLS_VARIABLE
from ttswatch.output.channels import TIME_LIMIT, Channel, Message, open_channels
from ttswatch.output.facts import facts
from ttswatch.output.json_report import alert_fields
from ttswatch.preferences import Preferences
from ttswatch.run.phrases import plain, sentences

WARNINGS, ENDINGS = "warnings", "endings"
_LEVELS = {Severity.CRITICAL: "failure", Severity.WARNING: "warning", Severity.INFO: "info"}
_PAUSE_WHEN_CLOSING = 1.0
_LONGEST_HOLD = 5.0


class Patience(NamedTuple):
    """In seconds."""

    attempt: float = TIME_LIMIT
    pauses: tuple[float, ...] = (2, 10, 30, 120, 600)
    closing: float = TIME_LIMIT


class _Held(NamedTuple):
    """What has rung. An ending waits a moment, because its cause is printed after it."""

    snapshot: Snapshot
    alert: Alert
    since: float

    def updated(self, snapshot: Snapshot) -> "_Held":
        if snapshot.source != self.snapshot.source or self.alert.kind not in ENDING_KINDS:
            return self
        same = (each for each in snapshot.alerts if each.kind in ENDING_KINDS and each.launch == self.alert.launch)
        return _Held(snapshot, next(same, self.alert), self.since)

    def is_ready(self, now: float) -> bool:
        seen = self.snapshot.state.seen
        settled = seen.quiet >= SETTLING_SECONDS or seen.writer_ended or now - self.since >= _LONGEST_HOLD
        return settled or self.alert.kind not in ENDING_KINDS


class Notifier:
    """Sends each critical incident once. `also` may add WARNINGS and ENDINGS."""

    def __init__(
        self,
        urls: Sequence[str],
        command: str | None = None,
        also: Collection[str] = (),
        patience: Patience = Patience(),  # noqa: B008 - immutable
    ) -> None:
        self.channels = open_channels(urls, command, patience.attempt)
        self._also, self._patience = ",".join(also).replace(",", " ").split(), patience
        self._lock = threading.Lock()
        self._rung: dict[int, Alert] = {}  # by identity: a monitor keeps its list when it moves on to another run
        self._held: list[_Held] = []
        self._handled: set[Hashable] = set()
        self._warned_since: dict[Hashable, float] = {}
        self._failures: dict[Channel, str] = {}
        self._deliveries: list[threading.Thread] = []
        self._closing, self._closed = threading.Event(), threading.Event()

    def consider(self, snapshot: Snapshot) -> None:
        """Never blocks, and may be called from several threads."""
        if not self.channels:
            return
        with self._lock:
            for alert in snapshot.rung:
                if id(alert) not in self._rung:
                    self._rung[id(alert)] = alert
                    self._held.append(_Held(snapshot, alert, snapshot.state.seen.now))
            self._held = [each.updated(snapshot) for each in self._held]
            self._release([each for each in self._held if each.is_ready(snapshot.state.seen.now)])
            for alert in self._warnings(snapshot):
                if self._first_time(snapshot, alert):
                    self.announce(snapshot, alert)

    def announce(self, snapshot: Snapshot, alert: Alert) -> None:
        message = _message(snapshot, alert)
        for channel in self.channels:
            delivery = threading.Thread(target=self._deliver, args=(channel, message), daemon=True)
            delivery.start()
            self._deliveries.append(delivery)

    def notices(self) -> list[str]:
        return list(self._failures.values())

    def mistakes(self) -> list[str]:
        """One line for each setting that can never work. Sends nothing."""
        unknown = [f"what to notify on can only be {WARNINGS} and {ENDINGS}"] * bool(
            {*self._also} - {WARNINGS, ENDINGS}
        )
        with ThreadPoolExecutor() as pool:
            found = zip(self.channels, pool.map(lambda channel: channel.mistake(), self.channels), strict=True)
            return unknown + [f"cannot notify {channel.name}: {mistake}" for channel, mistake in found if mistake]

    def try_channels(self) -> dict[str, str | None]:
        """`--test-alert`: by name, why each channel failed, or None."""
        alert = Alert("test", Severity.CRITICAL, Severity.CRITICAL, 0, 0, None, None, "This is a test of ttswatch.")
        run = {"run": "test", "source": "test", "host": socket.gethostname(), "status": "running"}
        message = Message("ttswatch: a test", alert.message, "info", alert_fields(alert) | run)
        with ThreadPoolExecutor() as pool:
            failures = pool.map(lambda channel: channel.deliver(message), self.channels)
            return {channel.name: failure for channel, failure in zip(self.channels, failures, strict=True)}

    def close(self) -> None:
        """Hurries the retries along, and waits a bounded time for them."""
        with self._lock:
            self._release(self._held)
        self._closing.set()
        deadline = time.monotonic() + self._patience.closing
        try:
            for delivery in self._deliveries:
                delivery.join(max(0.0, deadline - time.monotonic()))
        finally:
            self._closed.set()
            for channel in self.channels:
                channel.abandon()
        for delivery in self._deliveries:
            delivery.join(_PAUSE_WHEN_CLOSING)

    def _release(self, ready: list[_Held]) -> None:
        self._held = [each for each in self._held if each not in ready]
        for snapshot, alert, _ in ready:
            if (alert.severity is Severity.CRITICAL or ENDINGS in self._also) and self._first_time(snapshot, alert):
                self.announce(snapshot, alert)

    def _first_time(self, snapshot: Snapshot, alert: Alert) -> bool:
        key = snapshot.source, incident(alert), alert.current
        new = key not in self._handled
        self._handled.add(key)
        return new

    def _warnings(self, snapshot: Snapshot) -> list[Alert]:
        """History is not sent, and neither is what a half-written record suggests for a moment."""
        if WARNINGS not in self._also:
            return []
        seen, lasting = snapshot.state.seen, []
        for alert in snapshot.alerts:
            if alert.current is not Severity.WARNING:
                continue
            if not seen.seen_growing:
                self._first_time(snapshot, alert)
            since = self._warned_since.setdefault((snapshot.source, incident(alert)), seen.now)
            if seen.now - since >= SETTLING_SECONDS or seen.writer_ended:
                lasting.append(alert)
        return lasting

    def _deliver(self, channel: Channel, message: Message) -> None:
        for pause in (*self._patience.pauses, None):
            failure = channel.deliver(message)
            if failure is None:
                self._failures.pop(channel, None)
                return
            if pause is not None and not self._closed.is_set():
                self._failures[channel] = f"Could not notify {channel.name}: {failure}. Trying again."
                if self._closing.wait(pause):
                    self._closed.wait(_PAUSE_WHEN_CLOSING)
            if pause is None or self._closed.is_set():
                self._failures[channel] = f"Could not notify {channel.name}: {failure}. Gave up."
                return


def open_notifier(urls: Sequence[str], command: str | None, also: Sequence[str], lasting: Preferences) -> Notifier:
    """What was not given comes from the environment, or else from the preferences."""
    urls = urls or os.environ.get(URLS_VARIABLE, "").split() or lasting.notify
    return Notifier(urls, command or lasting.on_alert, also or lasting.notify_on)


def incident(alert: Alert) -> Hashable:
    """Stays the same when the onset is dated back, and changes when the alert grows graver."""
    return alert.launch, alert.kind, alert.severity, alert.raised_step


def _message(snapshot: Snapshot, alert: Alert) -> Message:
    known, host = facts(snapshot.state), socket.gethostname()
    where = ", ".join(part for part in (known.status, known.step, known.epoch) if part)
    lines = [alert.message, alert.advice, sentences(f"{snapshot.source}: {where}.", f"Watched from {host}.")]
    return Message(
        plain(f"{snapshot.name}: {alert.heading}"),
        "\n".join(plain(line) for line in lines if line),
        "success" if alert.kind == "finished" else _LEVELS[alert.severity],
        alert_fields(alert) | {"run": snapshot.name, "source": snapshot.source, "host": host, "status": known.status},
    )

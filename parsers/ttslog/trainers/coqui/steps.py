"""Works out the global step at which each epoch ends, which Coqui's eval summaries leave unsaid."""

from ttslog.events import Phase, Progress


class StepCounter:
    """The arithmetic of one launch."""

    def __init__(self) -> None:
        self.epoch: int | None = None
        self.last: int | None = None  # the last step printed
        self.seen_first_step: int | None = None  # of the latest epoch that printed a step
        self._seen_epoch: int | None = None
        self._epoch_total: int | None = None
        self._first_step: int | None = None
        self._exact_end: int | None = None
        self._printed_length: int | None = None
        self._measured_length: int | None = None
        self._totals_are_last: bool | None = None  # from 0.3.0 the 49 of `0/49` is the last index, not the count

    def start_epoch(self, number: int, total: int, restored_step: int) -> None:
        self._first_step = restored_step if self.epoch is None and self.last is None else self.epoch_end()
        self.epoch, self._epoch_total, self._exact_end = number, total, None

    def see(self, index: int, total: int, step: int, totals_are_last: bool) -> None:
        first_step = step - index
        if self.epoch is not None and self._seen_epoch is not None and self.seen_first_step is not None:
            epochs, steps = self.epoch - self._seen_epoch, first_step - self.seen_first_step
            if epochs > 0 and steps > 0:
                self._measured_length = steps // epochs
        self._first_step = self.seen_first_step = first_step
        self._seen_epoch, self._exact_end = self.epoch, None
        self._totals_are_last = totals_are_last
        self._printed_length = total + totals_are_last

    def end_epoch_at(self, step: int) -> None:
        self._exact_end = step
        if self._first_step is not None and step > self._first_step:
            self._measured_length = step - self._first_step

    def epoch_end(self) -> int:
        """Steps done when this epoch ends; a lower bound while the length of an epoch is unknown."""
        if self._exact_end is not None:
            return self._exact_end
        return max((self._first_step or 0) + (self._length() or 0), self.last or 0)

    def in_last_epoch(self) -> bool:
        return self.epoch is not None and self.epoch == self._last_epoch()

    def progress(self, phase: Phase) -> Progress:
        return Progress(phase, self.epoch, self._epoch_total, self._last_epoch(), self._first_step, self._length())

    def _length(self) -> int | None:
        # Some versions print a length that is one short, so a measured one is preferred if it is close.
        measured, printed = self._measured_length, self._printed_length
        return measured if printed is None or (measured and abs(measured - printed) <= 1) else printed

    def _last_epoch(self) -> int | None:
        if self._epoch_total is None:
            return None
        return self._epoch_total - (self._totals_are_last is False)

"""The base of every trainer's reader: the ways in which any Python program can end."""

from ttslog.events import End, Failure, Outcome
from ttslog.recorder import Recorder
from ttslog.scanner import Handler, Scanner, marker
from ttslog.tracebacks import read_exception


def unreadable(lead: str, opening: str = r"\d") -> Handler:
    """Counts the whole lines that open like a record. It goes after the markers with that lead, which come first."""
    return marker(lead, rf"(?={opening}[^\n]{{0,4000}}\n)")(lambda reader: reader.skip())


class TextReader(Scanner):
    """Subclasses declare their lines with `@marker` and tell `out` what they mean.

    A reader is deep-copied to peek at unfinished input, so its state is small and holds no closures.
    """

    def __init__(self) -> None:
        super().__init__()
        self.out = Recorder()

    def finish(self) -> None:
        """The input ends here: hand over whatever was waiting for a later line."""
        self.close_block()

    def before_ending(self) -> None:
        """An error or an ending comes next: hand over any record that is being held back."""

    def skip(self) -> None:
        self.out.skipped += 1

    def end(self, outcome: Outcome, folder_removed: bool = False) -> None:
        self.before_ending()
        self.out.end(End(self.position, outcome, folder_removed))

    def fail(self, message: str, fatal: bool = True) -> None:
        self.before_ending()
        self.out.fail(Failure(self.position, "", message.strip(), fatal=fatal))

    @marker(r"Traceback \(most recent call last\)")
    def _traceback(self) -> None:
        self.read_block(self._exception, self.text_before())

    def _exception(self, text: str, before: str) -> None:
        failure = read_exception(text, self.position, before)
        if failure and failure.type == "KeyboardInterrupt":
            self.end(Outcome.INTERRUPTED)
        elif failure:
            self.before_ending()
            self.out.fail(failure)

    @marker("Killed", r"(?<![^\n]Killed) *(?=\n|\Z)|(?<=\d Killed) {2,}")
    def _killed(self) -> None:
        self.fail("Killed")

    @marker("Segmentation fault")
    def _segfault(self) -> None:
        self.fail("Segmentation fault")

    @marker("ERROR: Unexpected ", r"((?:bus|BUS) error.{0,200})")
    def _bus_error(self, message: str) -> None:
        self.fail(f"Unexpected {message}")

    @marker("Watchdog caught collective", r"(.{0,300})")
    def _nccl_timeout(self, rest: str) -> None:
        self.fail(f"Watchdog caught collective{rest}")

    @marker("error: ", r"\*\*\* (?:JOB|STEP) .{1,200} CANCELLED AT \S+( DUE TO)?")
    def _slurm_cancelled(self, by_scheduler: str | None) -> None:
        self.end(Outcome.TIME_LIMIT if by_scheduler else Outcome.INTERRUPTED)

    @marker("error: ", r"(Detected \d+ oom[-_]kill event.{0,200}|Exceeded job memory limit)")
    def _slurm_memory(self, message: str) -> None:
        self.fail(message)

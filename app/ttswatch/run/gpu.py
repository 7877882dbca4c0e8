"""One reading of one GPU."""

from typing import NamedTuple


class Gpu(NamedTuple):
    """A value that the card does not report is None."""

    number: int
    name: str
    use: int | None = None  # percent of the time that it was computing
    memory_used: int | None = None  # bytes
    memory_total: int | None = None
    temperature: int | None = None  # Celsius
    power: float | None = None  # watts
    power_limit: float | None = None

    @property
    def memory(self) -> str:
        """In GiB, as cards are sold."""
        if self.memory_used is None or not self.memory_total:
            return ""
        return f"{self.memory_used / 2**30:.1f}/{self.memory_total / 2**30:.0f} GiB"

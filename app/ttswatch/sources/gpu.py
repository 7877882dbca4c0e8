"""This machine's NVIDIA GPUs, through NVML."""

import time
from collections.abc import Callable, Sequence
from functools import cache, lru_cache
from typing import Any

from ttswatch.run.gpu import Gpu

SECONDS_PER_READING = 5
_MOST_DESCRIBED = 4


def read_gpus() -> tuple[Gpu, ...]:
    """Empty without a driver. The driver is asked once in `SECONDS_PER_READING`, however often this is called."""
    return _read(int(time.monotonic() // SECONDS_PER_READING))


def describe_gpus(gpus: Sequence[Gpu]) -> str:
    """One sentence, or nothing if no GPU reports its use."""
    known = [gpu for gpu in gpus if gpu.use is not None]
    if len(known) > _MOST_DESCRIBED:
        uses = sorted(gpu.use or 0 for gpu in known)
        return f"This machine's {len(known)} GPUs are {uses[0]}% to {uses[-1]}% busy now."
    parts = [f"GPU {gpu.number} is {gpu.use}% busy{f' with {gpu.memory} in use' * bool(gpu.memory)}" for gpu in known]
    return f"On this machine now, {'; '.join(parts)}." if parts else ""


@cache
def _driver() -> Any:
    import pynvml

    try:
        pynvml.nvmlInit()
    except (pynvml.NVMLError, OSError):
        return None
    return pynvml


@lru_cache(1)
def _read(_period: int) -> tuple[Gpu, ...]:
    nvml = _driver()
    if nvml is None:
        return ()

    def ask(question: Callable[..., Any], *arguments: object) -> Any:
        """Cards differ in what they report, and one may fall off the bus."""
        try:
            return question(*arguments)
        except nvml.NVMLError:
            return None

    gpus = []
    for number in range(ask(nvml.nvmlDeviceGetCount) or 0):
        card = ask(nvml.nvmlDeviceGetHandleByIndex, number)
        if card is None:
            gpus.append(Gpu(number, "not responding"))
            continue
        rates, memory = ask(nvml.nvmlDeviceGetUtilizationRates, card), ask(nvml.nvmlDeviceGetMemoryInfo, card)
        power, limit = ask(nvml.nvmlDeviceGetPowerUsage, card), ask(nvml.nvmlDeviceGetEnforcedPowerLimit, card)
        gpus.append(
            Gpu(
                number,
                ask(nvml.nvmlDeviceGetName, card) or "GPU",
                use=None if rates is None else rates.gpu,
                memory_used=None if memory is None else memory.used,
                memory_total=None if memory is None else memory.total,
                temperature=ask(nvml.nvmlDeviceGetTemperature, card, nvml.NVML_TEMPERATURE_GPU),
                power=power and power / 1000,
                power_limit=limit and limit / 1000,
            )
        )
    return tuple(gpus)

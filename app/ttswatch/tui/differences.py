"""Where the configs of several runs differ."""

import json
from collections.abc import Iterator, Mapping
from functools import lru_cache

from ttswatch.run.phrases import plain
from ttswatch.run.run import Run

_LONGEST_VALUE = 300


@lru_cache(1)
def differences(runs: tuple[Run, ...]) -> dict[str, list[str]]:
    """Each run's value, by dotted key. What is likeliest to explain a difference comes first."""
    configs = [dict(_flattened(run.settings.raw)) for run in runs]
    known = [config for config in configs if config]
    keys = dict.fromkeys(key for config in known for key in config)
    differing = [key for key in keys if any(config.get(key, ...) != known[0].get(key, ...) for config in known)]
    differing.sort(key=lambda key: max(_dullness(config, key) for config in known))
    return {plain(key): [_shown(config, key) for config in configs] for key in differing}


def _dullness(config: dict[str, object], key: str) -> int:
    """Paths always differ, and so do the keys that versions of a trainer know."""
    value = config.get(key)
    if key not in config or (isinstance(value, str) and {"/", "\\"} & set(value)):
        return 2
    return isinstance(value, str | list)


def _flattened(value: object, key: str = "") -> Iterator[tuple[str, object]]:
    if isinstance(value, Mapping):
        for name, inner in value.items():
            yield from _flattened(inner, f"{key}.{name}" if key else str(name))
    elif isinstance(value, list) and any(isinstance(inner, Mapping) for inner in value):
        yield from _flattened(dict(enumerate(value)), key)
    else:
        yield key, value if value == value else "NaN"


def _shown(config: dict[str, object], key: str) -> str:
    if key not in config:
        return "(not set)" if config else "(no config)"
    value = config[key]
    text = value if isinstance(value, str) and value else json.dumps(value, ensure_ascii=False, default=str)
    return plain(text[:_LONGEST_VALUE] + "…" * (len(text) > _LONGEST_VALUE))

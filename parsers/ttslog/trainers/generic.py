"""Trainers that ttswatch does not know: JSON Lines, CSV, plain `name=value` lines and tqdm bars."""

import csv
import json
import re
from functools import lru_cache
from typing import Any

from ttslog.bars import BAR, BarReader
from ttslog.events import Split, UnreadableError
from ttslog.lines import time_in
from ttslog.pairs import INITIAL, WORD, Pairs
from ttslog.patterns import LazyPattern
from ttslog.roles import words_of
from ttslog.rows import STEP_NAMES, EveryLineReader, split_named_in
from ttslog.tags import sort_tag
from ttslog.trainer import Trainer
from ttslog.trainers import lightning
from ttslog.values import ANY_NUMBER, COUNT, is_shaped_like

_Row = tuple[Any, ...] | None
_STEP_WORD = r"(?:global[_ ]?)?(?:steps?|iter(?:ation)?|update)"
_CELL = r"[^,;\t\n={}]{0,200}"
_CSV_HEADING = (
    r"(?im)^(?=[^\n]{0,4000}(?:loss|value|mel|err|acc|lr))"
    rf'(?:{_CELL}[,;\t]){{0,200}} ?"? ?(?:{_STEP_WORD}|epoch) ?"? ?(?:[,;\t]{_CELL}){{0,200}}\n(?<=[^\n]{{8}}\n)'
)
_AFTER_INITIAL = r"(?!NFO|EBUG|ARN)\w{0,20} (?:(?!INFO|DEBUG|WARN)[A-Za-z]\w{0,20} )?[Ll]oss"  # of `Mel Spec Loss`
_PAIRS = Pairs(rf"{INITIAL}(?:[\w/.-]{{0,80}}|{_AFTER_INITIAL})", r"['\"]? ?[=:] {0,9}(?:tensor\()?", number=ANY_NUMBER)
_SPACED_PAIRS = Pairs(
    INITIAL + _AFTER_INITIAL + r"|\b(?:[\w/.-]{0,40}[Ll]oss[\w/.-]{0,40}|lr|grad_norm)", " ", number=ANY_NUMBER
)
_COUNTER_WORD = rf"(?<![\w.-])(?:(epoch)|{_STEP_WORD})['\"]? ?[=:]? {{0,9}}\[?"
_COUNTERS = LazyPattern(rf"(?=[EGISUegisu])(?i:{_COUNTER_WORD})({COUNT})(?: ?/ ?({COUNT}))?(?=[\s,:;|\])])")
_NO_DIGITS = dict.fromkeys(b"0123456789")
_ASSIGNED = r"['\"]? ?[=: ] {0,9}(?:tensor\()?"
_ABOUT_ANOTHER_STEP = r"(?i)\b(?:best|resum\w*|restor\w*|load(?:ed|ing)|sav(?:ed|ing)|namespace)\b"


class JsonLinesReader(EveryLineReader):
    def parse(self, line: str) -> _Row:
        start = line.find('{"')
        try:
            entry = json.loads(line[start:].rstrip().removesuffix(",")) if start >= 0 else {}
        except (ValueError, RecursionError):
            return None
        for key in [key for key, value in entry.items() if type(value) is dict]:
            prefix = "" if key in ("metrics", "data", "values") else f"{key}/"
            entry.update({prefix + name: value for name, value in entry.pop(key).items()})
        keys = tuple(entry)
        return (keys, list(entry.values()), time_in(line[:start])) if _has_a_count(keys) else None

    def looks_like_a_row(self, line: str) -> bool:
        return bool(re.search(rf'(?i)"{_STEP_WORD}": ?\d', line))


def _has_a_count(keys: tuple[str, ...]) -> bool:
    return "step" in keys or any(" ".join(words_of(key)) in (*STEP_NAMES, "epoch") for key in keys)


def _ungrouped(cell: str, key: str) -> str:
    """Spaces can only group thousands, and so can points in a step."""
    if not re.fullmatch(r"-?[1-9]\d{0,2}(?:[.\s]\d{3})+(?:\.\d+)?", cell):
        return cell
    return re.sub(r"[.\s]" if " ".join(words_of(key)) in STEP_NAMES else r"\s", "", cell)


def as_json_lines(source: str) -> str:
    """A JSON array of records."""
    try:
        return "".join(f"{json.dumps(entry)}\n" for entry in json.loads(source))
    except (ValueError, RecursionError) as error:
        raise UnreadableError(f"not a whole JSON array ({error})") from None


class CsvReader(EveryLineReader):
    def __init__(self) -> None:
        super().__init__()
        self._keys: tuple[str, ...] = ()
        self._delimiter = ","
        self._last_cell = ""

    def parse(self, line: str) -> _Row:
        if not (self._keys and line[:1].isdigit()) and re.match(_CSV_HEADING, line):
            self._delimiter = max(",;\t", key=line.count)
            self._keys = tuple(self._split(line))
            return None
        cells = self._split(line)
        if len(cells) == len(self._keys) and line.endswith("\n"):
            self._last_cell = cells[-1] or self._last_cell
        elif not line.endswith(("\n", '"')) and not (
            len(cells) == len(self._keys) and is_shaped_like(cells[-1], self._last_cell)
        ):
            cells[-1:] = [""]
        if any(cells[len(self._keys) :]) or not any(cell.strip()[:1].isdigit() for cell in cells):
            return None
        if "," in line and (self._delimiter != "," or '"' in line):
            cells = [self._without_commas(cell) for cell in cells]
        if self._delimiter != ",":
            cells = [_ungrouped(cell, key) for cell, key in zip(cells, self._keys, strict=False)]
        return self._keys, cells + [""] * (len(self._keys) - len(cells))

    def looks_like_a_row(self, line: str) -> bool:
        return line[0].isdigit() and self._delimiter in line

    def _split(self, line: str) -> list[str]:
        if '"' in line:
            return next(csv.reader([line], delimiter=self._delimiter, skipinitialspace=True))
        return line.rstrip("\n").split(self._delimiter)

    def _without_commas(self, cell: str) -> str:
        """Semicolons between cells go with decimal commas, and commas with grouped thousands. Tabs go with either."""
        if not re.fullmatch(r" *-?[\d.\s]{0,30},[\d.,]+(?:[eE][-+]?\d+)? *", cell):
            return cell
        grouped = re.fullmatch(r" *-?[1-9]\d{0,2}(?:,\d{3})+(\.\d+)? *", cell)
        if grouped and self._delimiter == "\t" and cell.count(",") == 1 and not grouped[1]:
            raise UnreadableError(f"{cell.strip()} may have a decimal comma or a thousands comma; save it without")
        if grouped and (self._delimiter != ";" or grouped[1] or cell.count(",") > 1):
            return cell.replace(",", "")
        return cell.replace(".", "").replace(",", ".")


@lru_cache(256)
def _split_of_line(opening: str) -> Split | None:
    """By its words up to the first metric. None if it only tells of a record, as a line about a checkpoint does."""
    return None if re.search(_ABOUT_ANOTHER_STEP, opening) else split_named_in(opening)


def _ends_like(line: str, earlier: str) -> bool:
    """With the same metric, and a number of the same shape."""
    (names, values), (known, shapes) = (_PAIRS.read(f"{each[-200:]}\n") for each in (line, earlier))
    return bool(names) and names[-1:] == known[-1:] and is_shaped_like(values[-1], shapes[-1])


class PlainReader(EveryLineReader):
    def __init__(self) -> None:
        super().__init__()
        self._counts_steps = False
        self._last_row = ""

    def parse(self, line: str) -> _Row:
        if not line.endswith("\n") and _ends_like(line, self._last_row):
            line += "\n"
        parts = _COUNTERS.compiled.split(line)
        counters = {"epoch" if parts[at] else "step": parts[at + 1 : at + 3] for at in range(1, len(parts), 4)}
        if not counters:
            return None
        rest = "| ".join(parts[::4])
        names, values = _PAIRS.read(rest)
        if not names:
            names, values = _SPACED_PAIRS.read(rest)
        if not names:
            return None
        split = _split_of_line(rest[: rest.find(names[0]) + len(names[0])].translate(_NO_DIGITS))
        if split is None:
            return None
        if "step" in counters:
            self._counts_steps = True
        elif not self._counts_steps:
            counters["step"] = [counters["epoch"][0], None]
        else:
            # An epoch's summary: its training mean is no step's value, but its validation belongs to the last step.
            kept = [at for at, name in enumerate(names) if (sort_tag(name)[0] or split) == "eval"]
            names, values = tuple(names[at] for at in kept), [values[at] for at in kept]
            counters["step"] = [self.printed_step, None]
        self._last_row = line
        keys = (*counters, "total_steps", *names)
        cells = [*(counter[0] for counter in counters.values()), counters["step"][1], *values]
        return keys, cells, time_in(parts[0]), split


class AnyBarReader(BarReader):
    def is_training(self, epoch: int | None, names: tuple[str, ...]) -> bool:
        return "loss" in " ".join(names).lower()


JSON_LINES = Trainer(
    "jsonl",
    "JSON Lines",
    JsonLinesReader,
    signature=rf'(?im)^[^\n{{]{{0,200}}\{{(?=")(?=[^\n]{{0,4000}}(?:{_STEP_WORD}|epoch)": ?"?\d)'
    r'(?=[^\n]{0,4000}(?:(?:loss|value)[^"\n]{0,40}": ?[-\dNI"]|": ?-?\d+\.\d))[^\n]{0,8000}\}',
    generic=True,
    role=lightning.role,
)
CSV = Trainer(
    "csv",
    "CSV",
    CsvReader,
    signature=_CSV_HEADING,
    generic=True,
    rewrites_log=True,  # Lightning does, whenever a column is added
    log_names=("metrics.csv",),
    checkpoint_names=lightning.TRAINER.checkpoint_names,
    checkpoint_number=lightning.TRAINER.checkpoint_number,
    judge_tags=True,
    role=lightning.role,
)
BARS = Trainer(
    "tqdm",
    "tqdm bar",
    AnyBarReader,
    signature=rf"(?m)^[^\n%]{{0,200}}%(?=[^\n]{{0,2000}}[Ll]oss\w{{0,40}}=){BAR}",
    generic=True,
)
PLAIN = Trainer(
    "plain",
    "Plain lines",
    PlainReader,
    signature=rf"(?im)^(?=[^\n]{{0,400}}?{_COUNTER_WORD}\d)(?![^\n]{{0,400}}(?:%\||Namespace\())[^\n]{{0,800}}?"
    rf"(?:loss[\w/.-]{{0,40}}{_ASSIGNED}(?:-?\d+\.\d|nan)|{_COUNTER_WORD}\d+,? {WORD}=-?\d+\.\d+\s)",
    generic=True,
)

"""Trainers that ttswatch does not know: JSON Lines, CSV, plain `name=value` lines and tqdm bars."""

import csv
import json
import re
from typing import Any

from ttslog.bars import BAR, BarReader
from ttslog.events import UnreadableError
from ttslog.lines import time_in
from ttslog.pairs import WORD, Pairs
from ttslog.roles import words_of
from ttslog.rows import STEP_NAMES, EveryLineReader, names_an_evaluation
from ttslog.trainer import Trainer
from ttslog.trainers import lightning
from ttslog.values import ANY_NUMBER, COUNT

_Row = tuple[Any, ...] | None
_STEP_WORD = r"(?:global[_ ]?)?(?:steps?|iter(?:ation)?|update)"
_CELL = r"[^,;\t\n={}]{0,200}"
_CSV_HEADING = (
    r"(?im)^(?=[^\n]{0,4000}(?:loss|value|mel|err|acc|lr))"
    rf'(?:{_CELL}[,;\t]){{0,200}} ?"? ?(?:{_STEP_WORD}|epoch) ?"? ?(?:[,;\t]{_CELL}){{0,200}}\n(?<=[^\n]{{8}}\n)'
)
_PAIRS = Pairs(WORD, r"['\"]? ?[=:] {0,9}(?:tensor\()?", number=ANY_NUMBER)
_SPACED_PAIRS = Pairs(r"\b(?:[\w/.-]{0,40}[Ll]oss[\w/.-]{0,40}|lr|grad_norm)", " ", number=ANY_NUMBER)
_COUNTER = (
    rf"(?i)(?<![\w.-])(?:(epoch)|{_STEP_WORD})['\"]? ?[=:]? {{0,9}}\[?({COUNT})(?: ?/ ?({COUNT}))?(?=[\s,:;|\])])"
)


class JsonLinesReader(EveryLineReader):
    def parse(self, line: str) -> _Row:
        start = line.find('{"')
        try:
            entry = json.loads(line[start:]) if start >= 0 else {}
        except (ValueError, RecursionError):
            return None
        for key in [key for key, value in entry.items() if type(value) is dict]:
            prefix = "" if key in ("metrics", "data", "values") else f"{key}/"
            entry.update({prefix + name: value for name, value in entry.pop(key).items()})
        keys = tuple(entry)
        return (keys, list(entry.values()), time_in(line[:start])) if _has_a_count(keys) else None


def _has_a_count(keys: tuple[str, ...]) -> bool:
    return "step" in keys or any(" ".join(words_of(key)) in (*STEP_NAMES, "epoch") for key in keys)


class CsvReader(EveryLineReader):
    def __init__(self) -> None:
        super().__init__()
        self._keys: tuple[str, ...] = ()
        self._delimiter = ","

    def parse(self, line: str) -> _Row:
        if not (self._keys and line[:1].isdigit()) and re.match(_CSV_HEADING, line):
            self._delimiter = max(",;\t", key=line.count)
            self._keys = tuple(self._split(line))
            return None
        cells = self._split(line)
        if not line.endswith("\n") and not line.endswith('"'):
            cells[-1:] = [""]
        if len(cells) < 2 or any(cells[len(self._keys) :]):
            return None
        if "," in line and (self._delimiter != "," or '"' in line):
            cells = [self._without_commas(cell) for cell in cells]
        return self._keys, cells + [""] * (len(self._keys) - len(cells))

    def _split(self, line: str) -> list[str]:
        if '"' in line:
            return next(csv.reader([line], delimiter=self._delimiter, skipinitialspace=True))
        return line.rstrip("\n").split(self._delimiter)

    def _without_commas(self, cell: str) -> str:
        """Semicolons between cells go with decimal commas, and commas with grouped thousands. Tabs go with either."""
        if not re.fullmatch(r" *-?[\d.]*,[\d.,]+(?:[eE][-+]?\d+)? *", cell):
            return cell
        grouped = re.fullmatch(r" *-?[1-9]\d{0,2}(?:,\d{3})+(\.\d+)? *", cell)
        if grouped and self._delimiter == "\t" and cell.count(",") == 1 and not grouped[1]:
            raise UnreadableError(f"{cell.strip()} may have a decimal comma or a thousands comma; save it without")
        if grouped and (self._delimiter != ";" or grouped[1] or cell.count(",") > 1):
            return cell.replace(",", "")
        return cell.replace(".", "").replace(",", ".")


class PlainReader(EveryLineReader):
    def __init__(self) -> None:
        super().__init__()
        self.counts_steps = False

    def parse(self, line: str) -> _Row:
        parts = re.split(_COUNTER, line)
        counters = {"epoch" if parts[at] else "step": parts[at + 1 : at + 3] for at in range(1, len(parts), 4)}
        if not counters:
            return None
        rest = " ".join(parts[::4])
        names, values = _PAIRS.read(rest)
        if not names:
            names, values = _SPACED_PAIRS.read(rest)
        evaluating = bool(re.search(r"(?i)val|test|dev|cv", rest)) and names_an_evaluation(re.sub(r"\d", "", rest))
        if "step" not in counters:
            # An epoch's summary, which follows its steps if there are any.
            if self.counts_steps and not (evaluating or "val" in rest):
                return None
            counters["step"] = [str(self.printed_step) if self.counts_steps else counters["epoch"][0], None]
        else:
            self.counts_steps = True
        keys = (*counters, "total_steps", *names)
        cells = [*(counter[0] for counter in counters.values()), counters["step"][1], *values]
        return (keys, cells, time_in(parts[0]), evaluating) if names else None


class AnyBarReader(BarReader):
    def is_training(self, epoch: int | None, postfix: str) -> bool:
        return "loss" in postfix.lower()


JSON_LINES = Trainer(
    "jsonl",
    "JSON Lines",
    JsonLinesReader,
    signature=rf'(?i)\{{(?=[^\n]{{0,4000}}"[_/\w]{{0,20}}?(?:{_STEP_WORD}|epoch)": ?\d)"[^\n]{{0,4000}}'
    r'(?:(?:loss|value)[^"\n]{0,40}": ?[-\dNI"]|": ?-?\d+\.\d)[^\n]{0,4000}\}',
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
    signature=rf"(?im)^(?![^\n]{{0,400}}%\|)[^\n]{{0,400}}?(?<![\w.-])(?:{_STEP_WORD}|epoch)['\"]? ?[=:]? {{0,9}}\[?\d+"
    rf"(?:[^\n]{{0,400}}loss[\w/.-]{{0,40}}['\"]? ?[=: ] {{0,9}}(?:tensor\()?(?:-?\d+\.\d|nan)|,? {WORD}=-?\d+\.\d+\s)",
    generic=True,
)

"""Coqui's output, framed by its markers and not by lines, since pastes lose their line breaks."""

import re
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ttslog.events import Checkpoint, Epoch, Ints, Note, Outcome, Phase, Records, Topic
from ttslog.reader import TextReader
from ttslog.scanner import Marker, marker
from ttslog.trainers.coqui.blocks import LONGEST_BLOCK, Blocks
from ttslog.trainers.coqui.steps import StepCounter
from ttslog.values import COUNT, NUMBER, TIMESTAMP, seconds

# Not a metric's line or a step's heading, which `Blocks` reads.
_HEADING = r"> (?=[A-Z0-9])(?!TIME|STEP: \d+/)"
_WEIGHTS = r"([^\n>]{1,1000}?\.pth(?:\.tar)?)(?=\s|\Z)"
_FOLDER = re.compile(r"\s*--> (\S[^\n>]{0,1000}?) *(?:\n| >)")
_STEP_IN_NAME = re.compile(rf"_({COUNT})\.pth(?:\.tar)?$")
_ONE_LINE_FIELD = re.compile(rf"\b(\w{{1,100}}): ?({NUMBER})(?=\s)", re.ASCII)
_FULL_PRECISION = re.compile(r"\((?:tensor|-?\d+\.\d{6,}\))")
_BLOCK_OPENING = 600  # characters, which show the era of a step's block
_RATE_WITH_MEAN = re.compile(r"[^|]{0,200}\| > current_lr\w*: \S+ +\(")


class _Evaluation(NamedTuple):
    position: int
    values: dict[str, float]


class _Piece(NamedTuple):
    """The text that is being read."""

    text: str
    position: int
    blocks: Blocks


class CoquiReader(TextReader):
    def __init__(self) -> None:
        super().__init__()
        self._piece: _Piece | None = None
        self._open_block = "", 0  # the last block, and its position, until something shows that it has ended
        self._steps = StepCounter()
        self._started_again: int | None = None  # where, if it is not yet known whether that was a relaunch
        self._restored_step: int | None = None
        self._folder = ""
        self._logs_interrupts = False  # from Trainer 0.0.23
        self._saw_evaluation_heading = False
        self._epoch_summarised = False
        self._eval_batches: dict[str, list[float]] = {}
        self._held_evaluation: _Evaluation | None = None

    def scan(self, text: str, position: int, last: bool = False) -> None:
        text, position = self._open_block[0] + text, position - len(self._open_block[0])
        markers = self.find_markers(text)
        starts = sorted(each[0] for each in markers)
        blocks = Blocks(text, starts)
        openers = CoquiReader._eval_batch, CoquiReader._summary
        newest = max([*blocks.headings.starts[-1:].tolist(), *(each[0] for each in markers if each[2] in openers), -1])
        is_open = max([0, *starts[-1:], len(text) - LONGEST_BLOCK]) <= newest
        end = newest if is_open and not last else len(text)
        self._open_block, self._piece = (text[end:], position + end), _Piece(text, position, blocks)
        markers += _stretches(*blocks.steps(position), blocks, starts, end)
        self.handle([each for each in markers if each[0] < end], text[:end], position)
        self._piece = None
        unfinished = text.rfind(">") if last and not text.endswith("\n") else end
        self.out.skipped += int(np.count_nonzero(blocks.garbled < unfinished))

    def _values_here(self) -> dict[str, float]:
        assert self._piece
        return self._piece.blocks.values_under(self.position - self._piece.position)

    @marker(_HEADING, r"Training Environment:|Using CUDA: ")
    def _startup(self) -> None:
        self.before_ending()
        self._restored_step = None
        if not self.out.in_launch:
            self._launch()
        elif self.out.progress.phase is not Phase.SETUP:
            # A relaunch after a kill, or a loader worker running the script again. The next epoch or step tells.
            self._started_again = self.position
            self.out.mention(Note(self.position, Topic.EXTRA_STARTUP))

    def _launch(self) -> None:
        self.out.launch(self._started_again or self.position)
        self._steps = StepCounter()
        self._started_again = None

    @marker(_HEADING, r"Backend: ")
    def _backend(self) -> None:
        self._logs_interrupts = True

    @marker(_HEADING, rf"Model restored from step ({COUNT})\s")
    def _restored(self, step: str) -> None:
        self._restored_step = int(step)
        self._note(Topic.RESTORED, numbers=(int(step),))

    @marker(_HEADING, rf"({COUNT}) / ({COUNT}) layers are restored")
    def _layers(self, restored: str, total: str) -> None:
        self._note(Topic.LAYERS_RESTORED, numbers=(int(restored), int(total)))

    @marker(_HEADING, r"Layer (?:missing in the [a-z ]{1,30}|dimen[a-z ]{1,80}): (\S{1,200})\s")
    def _layer_missing(self, name: str) -> None:
        self._note(Topic.LAYER_MISSING, name)

    @marker("Character ", r"""['"](.{1,10})['"] not found in the vocabulary""")
    def _discarded(self, character: str) -> None:
        self._note(Topic.DISCARDED_CHARACTER, character)

    def _note(self, topic: Topic, text: str = "", numbers: tuple[float, ...] = ()) -> None:
        self.out.mention(Note(self.position, topic, text, numbers))

    @marker(_HEADING, rf"(?:EPOCH:|Epoch) ({COUNT})/({COUNT})(?=\s)")
    def _epoch(self, number: str, total: str) -> None:
        self.before_ending()
        if self._started_again or not self.out.in_launch:
            self._launch()
        if int(number) != self.out.progress.epoch:
            self._steps.start_epoch(int(number), int(total), self._restored_step or 0)
        self._saw_evaluation_heading = self._epoch_summarised = False
        self._eval_batches = {}
        self._enter(Phase.LOADER)
        self.read_block(self._folder_line)

    def _folder_line(self, text: str) -> None:
        if (found := _FOLDER.match(text)) and found[1] != self._folder:
            self._folder = found[1]
            self._note(Topic.FOLDER, self._folder)

    @marker(_HEADING, rf"TRAINING \(({TIMESTAMP})\)")
    def _training(self, timestamp: str) -> None:
        if self.out.progress.phase is Phase.LOADER and self._steps.epoch is not None:
            self.out.mention(Epoch(self.position, self._steps.epoch, seconds(timestamp)))
        self._enter(Phase.TRAINING)

    def _enter(self, phase: Phase) -> None:
        self.out.progress = self._steps.progress(phase)

    def _stretch(self, records: Records, headings: Ints, first: int, stop: int) -> None:
        """Only the first step of a stretch can tell anything new about the launch."""
        assert self._piece
        text, position, blocks = self._piece
        for row in range(first, stop):
            start, index, total, step = (int(column[headings[row]]) for column in blocks.headings[:4])
            block = text[start : start + _BLOCK_OPENING].partition("-->")[0]
            self.position = position + start
            if self._begin_step(block, index, total, step):
                self.out.record_stretch(records, row, stop)
                self._steps.last = self.out.last_steps["train"]
                return

    @marker(_HEADING, rf"Step:({COUNT})/({COUNT}) +GlobalStep:({COUNT})([^\n|>]{{1,2000}}\n?)")
    def _mozilla_step(self, index: str, total: str, step: str, line: str) -> None:
        values = dict(_ONE_LINE_FIELD.findall(line))
        if values and self._begin_step(line, int(index), int(total), int(step)):
            self.out.record("train", self.position, int(step), tuple(values), list(values.values()))

    def _begin_step(self, text: str, index: int, total: int, step: int) -> bool:
        """False for a repeat: two Trainers in one process write every block twice."""
        steps = self._steps
        if step == steps.last and not self._started_again and self.out.in_launch:
            return False
        if self._held_evaluation or self._eval_batches:
            self._release_evaluation()
            self._record_mid_epoch_evaluation()
        self._started_again = None
        if step - index != steps.seen_first_step or self.out.progress.phase is not Phase.TRAINING:
            if text.startswith("> TIME") or _FULL_PRECISION.search(text):
                self._logs_interrupts = True
            elif steps.last is None:
                # Just after the block's start, where a log with its head cut off begins its launch.
                self.out.mention(Note(self.position + 1, Topic.RATE_ROUNDED, numbers=(1e-5,)))
            steps.see(index, total, step, totals_are_last=bool(_RATE_WITH_MEAN.match(text)))
            self._enter(Phase.TRAINING)
        steps.last = step
        return True

    @marker(_HEADING, rf"TRAIN PERFORMA\w+ -- EPOCH TIME: \S+ sec -- GLOBAL_STEP: ({COUNT})\s")
    @marker(_HEADING, rf"EPOCH END -- GlobalStep:({COUNT})\s")
    def _epoch_end(self, step: str) -> None:
        self._steps.end_epoch_at(int(step))

    @marker(_HEADING, r"EVALUATION|Validation(?=\s)")
    def _evaluation(self) -> None:
        self._record_mid_epoch_evaluation()
        self._saw_evaluation_heading = True
        self._started_again = None
        self._enter(Phase.EVALUATING)

    @marker(_HEADING, r"STEP: \d+(?=\s)")
    def _eval_batch(self) -> None:
        for name, value in self._values_here().items():
            self._eval_batches.setdefault(name, []).append(value)

    def _record_mid_epoch_evaluation(self) -> None:
        """These get no summary, and their printed running means span earlier evaluations too."""
        batches, self._eval_batches = self._eval_batches, {}
        if batches and self._steps.last is not None:
            means = [sum(values) / len(values) for values in batches.values()]
            self.out.record("eval", self.position - 1, self._steps.last, tuple(batches), means)

    @marker(_HEADING, r"EVAL PERFORMANCE")
    def _summary(self) -> None:
        means = {name[4:]: value for name, value in self._values_here().items() if name.startswith("avg_")}
        if means:
            # With run_eval off the summary holds training averages.
            self._summarise(means if self._saw_evaluation_heading or "step_time" not in means else {})

    @marker(_HEADING, r"Training Loss: \S+ +(Validation Loss: \S+\s)")
    def _mozilla_summary(self, text: str) -> None:
        if loss := dict(_ONE_LINE_FIELD.findall(text)).get("Loss"):
            self._summarise({"PostnetLoss": float(loss)})

    def _summarise(self, means: dict[str, float]) -> None:
        self._eval_batches = {}
        self._started_again = None
        if not self._epoch_summarised or self._steps.epoch is None:
            self._release_evaluation()
            self._epoch_summarised = True
            # A BEST MODEL line, if one follows, has the exact step.
            self._held_evaluation = _Evaluation(self.position, means)

    def _release_evaluation(self) -> None:
        held, self._held_evaluation = self._held_evaluation, None
        if held is None:
            return
        if held.values:
            step = self._steps.epoch_end()
            self.out.record("eval", held.position, step, tuple(held.values), list(held.values.values()))
        if self._steps.in_last_epoch():
            self.end(Outcome.FINISHED)

    @marker(_HEADING, rf"BEST MODEL (?:\(\S+\) )?: {_WEIGHTS}")
    def _best_model(self, path: str) -> None:
        if named := _STEP_IN_NAME.search(path):
            self._steps.end_epoch_at(int(named[1]))
        self.out.mention(Checkpoint(self.position, self._steps.epoch_end(), path, best=True))
        self._release_evaluation()

    @marker(_HEADING, rf"CHECKPOINT : {_WEIGHTS}")
    def _checkpoint(self, path: str) -> None:
        named = _STEP_IN_NAME.search(path)
        self.out.mention(Checkpoint(self.position, int(named[1]) if named else self._steps.last or 0, path))

    @marker(_HEADING, r"Keyboard interrupt detected")
    def _interrupt(self) -> None:
        self.end(Outcome.INTERRUPTED)

    @marker("! Run is ", r"kept in|(removed) from")
    def _exception_handled(self, removed: str | None) -> None:
        """Only the handlers of exceptions and of Ctrl-C write this, and old versions do not say which it was."""
        self.end(Outcome.CRASHED if self._logs_interrupts else Outcome.UNEXPLAINED, bool(removed))

    def before_ending(self) -> None:
        self._release_evaluation()

    def finish(self) -> None:
        if self._open_block[0]:
            self.scan("", self._open_block[1] + len(self._open_block[0]), last=True)
        super().finish()
        self._release_evaluation()


def _stretches(records: Records, headings: Ints, blocks: Blocks, markers: list[int], end: int) -> list[Marker]:
    """A marker for each stretch of steps before `end` that rise within one epoch, with nothing else between them."""
    starts, steps = blocks.headings.starts[headings], records.steps
    breaks = (np.diff(steps) <= 0) | (np.diff(steps - blocks.headings.indexes[headings]) != 0)
    breaks |= np.diff(np.searchsorted(markers, starts)) > 0
    count = int(starts.searchsorted(end))
    edges = sorted({0, *(np.flatnonzero(breaks[: max(0, count - 1)]) + 1).tolist(), count})
    return [
        (int(starts[first]), int(starts[stop - 1]) + 1, CoquiReader._stretch, (records, headings, first, stop))
        for first, stop in pairwise(edges)
    ]

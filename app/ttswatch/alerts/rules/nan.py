"""A loss that is NaN or infinite."""

from collections.abc import Hashable, Iterable, Iterator
from itertools import groupby
from typing import NamedTuple

import numpy as np

from ttslog.events import SPLITS, Ints, Split
from ttswatch.alerts.alert import Alert, Severity
from ttswatch.alerts.remedies import for_overflow
from ttswatch.alerts.rule import Rule
from ttswatch.run.phrases import counted, number, sentences
from ttswatch.run.run import Run, rows_before
from ttswatch.run.series import Series
from ttswatch.run.state import RunState

_IN_A_ROW = 3
_CLEAN_TO_CLEAR = 200
_NO_LOSS, _FINITE, _SPOILED_MEAN, _NON_FINITE = range(4)


class _Place(NamedTuple):
    launch: int
    split: Split
    row: int


class _Episode(NamedTuple):
    onset: _Place
    raised: _Place
    severity: Severity
    records: int  # with a non-finite value
    cleared: _Place | None = None


class NonFiniteLoss(Rule):
    """Reads train and eval records as one sequence."""

    def __init__(self, subject: Hashable = None) -> None:
        super().__init__(subject)
        self._next_rows = dict.fromkeys(SPLITS, 0)
        self._episodes: tuple[_Episode, ...] = ()
        self._recovers = False
        self._streak_start: _Place | None = None
        self._streak = 0
        self._clean = 0

    @classmethod
    def subjects(cls, run: Run) -> Iterable[Hashable]:
        return [tuple(series.log.origin for split in SPLITS for series in run.losses(split)[:1])]

    def advance(self, run: Run) -> None:
        losses = {split: found for split in SPLITS if (found := run.losses(split))}
        starts = self._next_rows
        self._next_rows = starts | {split: len(found[0].values) for split, found in losses.items()}
        states = {split: _states(found, starts[split]) for split, found in losses.items()}
        if self._open is None and not any((each > _FINITE).any() for each in states.values()):
            return
        for (state, launch), group in groupby(_in_order(losses, states, starts), key=lambda item: item[:2]):
            self._take(state, [_Place(launch, split, row) for *_, split, row in group])

    @property
    def _open(self) -> _Episode | None:
        return self._episodes[-1] if self._episodes and self._episodes[-1].cleared is None else None

    def _update(self, episode: _Episode) -> None:
        self._episodes = (*self._episodes[:-1], episode)

    def _take(self, state: int, places: list[_Place]) -> None:
        episode = self._open
        if episode and episode.onset.launch != places[0].launch:
            episode, self._streak = None, 0
        if state == _NON_FINITE:
            self._take_non_finite(episode, places)
            return
        self._recovers |= state == _SPOILED_MEAN or self._streak > 0
        self._streak = 0
        if episode and episode.severity is Severity.CRITICAL:
            self._update(episode._replace(cleared=places[0]))
            episode = None
        if state == _SPOILED_MEAN:
            self._clean = 0
            if episode is None:
                self._episodes += (_Episode(places[0], places[0], Severity.WARNING, 0),)
        elif episode:
            if self._clean + len(places) >= _CLEAN_TO_CLEAR:
                self._update(episode._replace(cleared=places[_CLEAN_TO_CLEAR - self._clean - 1]))
            self._clean += len(places)

    def _take_non_finite(self, episode: _Episode | None, places: list[_Place]) -> None:
        if not self._streak or self._streak_start is None:
            self._streak_start = places[0]
        before, self._streak, self._clean = self._streak, self._streak + len(places), 0
        if episode is None:
            episode = _Episode(places[0], places[0], Severity.WARNING if self._recovers else Severity.CRITICAL, 0)
            self._episodes += (episode,)
        if episode.severity is Severity.WARNING and self._streak >= _IN_A_ROW:
            raised = places[_IN_A_ROW - before - 1]
            if episode.records > before:  # earlier ones passed, so this is another incident
                self._update(episode._replace(records=episode.records - before, cleared=self._streak_start))
                self._episodes += (_Episode(self._streak_start, raised, Severity.CRITICAL, self._streak),)
                return
            episode = episode._replace(raised=raised, severity=Severity.CRITICAL)
        self._update(episode._replace(records=episode.records + len(places)))

    def alerts(self, state: RunState) -> Iterator[Alert]:
        for episode in self._episodes:
            yield _alert(state.run, episode, state.status.ended)


def _states(losses: list[Series], start: int) -> Ints:
    states = np.zeros(len(losses[0].values) - start, np.int64)
    for series in losses:
        present = series.present[start:]
        state = np.where(np.isfinite(series.values[start:]), 1 + series.column.spoiled_mean[start:], _NON_FINITE)
        np.maximum(states, state * present, out=states)
    return states


def _in_order(
    losses: dict[Split, list[Series]], states: dict[Split, Ints], starts: dict[Split, int]
) -> Iterator[tuple[int, int, Split, int]]:
    """State, launch, split and row of each new record that has a loss."""
    columns = []
    for split, (series, *_) in losses.items():
        rows = np.arange(starts[split], len(series.values))
        order: Ints = 2 * rows + 1
        if split == "eval" and "train" in losses:
            order = 2 * rows_before(losses["train"][0], series, slice(starts[split], None))
        launches = np.searchsorted([launch.first_rows[split] for launch in series.log.launches], rows, "right") - 1
        columns.append(np.stack([order, states[split], launches, np.full(len(rows), SPLITS.index(split)), rows]))
    table = np.concatenate(columns, axis=1)
    table = table[:, table[1] != _NO_LOSS]
    for _, state, launch, split_index, row in table[:, np.argsort(table[0], kind="stable")].T.tolist():
        yield state, launch, SPLITS[split_index], row


def _from_the_start(series: Series, onset: _Place) -> str:
    rows = series.log.rows(onset.split, onset.launch)
    if onset.split == "eval" or series.present[rows.start : onset.row].any():
        return ""
    return "It was so from the first step: if a checkpoint was loaded, that one is ruined or its keys did not match."


def _alert(run: Run, episode: _Episode, ended: bool) -> Alert:
    def step(place: _Place) -> int:
        return int(run.losses(place.split)[0].steps[place.row])

    onset, losses = episode.onset, run.losses(episode.onset.split)
    logged = [series for series in losses if series.present[onset.row]]
    bad = [series for series in logged if not np.isfinite(series.values[onset.row])]
    culprit = (bad or [series for series in logged if series.column.spoiled_mean[onset.row]])[0]
    name = f"{'Eval ' * (onset.split == 'eval')}{culprit.name}"
    good_step = None
    if episode.severity is Severity.CRITICAL:
        others = f" (with {counted(len(bad) - 1, 'other loss', 'other losses')})" if len(bad) > 1 else ""
        lasted = f"{'has stayed' if episode.cleared is None else 'stayed'} so for {episode.records:,} records"
        message = f"{name}{others} became {number(culprit.values[onset.row]) if bad else 'NaN'} at step {step(onset):,}"
        message += f" and {lasted}." if episode.records > 1 else "."
        advice = "" if ended else "Stop the run: it will not stop by itself, and all that it saves now is ruined."
        if onset.split == "eval" and episode.records == 1:
            advice = "If training stays finite, look for a bad clip in the eval set."
        good_step = culprit.log.step_at(int(culprit.table.positions[onset.row]) - 1) or 0
    else:
        seen = f"in {counted(episode.records, 'logged step')}" if episode.records else "between logged steps"
        message = f"{name} has been NaN {seen} since step {step(onset):,}, but the run recovers each time."
        advice = "A few batches are bad: look for empty, silent or overlong clips. It rings if three come in a row."
    return Alert(
        kind="nan",
        severity=episode.severity,
        current=episode.severity if episode.cleared is None else None,
        launch=onset.launch,
        position=int(culprit.table.positions[onset.row]),
        step=step(onset),
        raised_step=step(episode.raised),
        message=message,
        advice=advice if episode.cleared is None else "",
        metric=culprit.name,
        cleared_step=episode.cleared and step(episode.cleared),
        good_step=good_step,
        remedy=sentences(_from_the_start(culprit, onset), for_overflow(run)),
    )

"""The checkpoints, newest first, and what to type to go on from one."""

import shlex
from collections.abc import Iterable, Sequence

import numpy as np
from rich.segment import Segment
from textual.widget import Widget

from ttswatch.alerts.way_back import healthy_checkpoints
from ttswatch.monitor.snapshot import Snapshot
from ttswatch.run.checkpoints import SavedModel
from ttswatch.run.phrases import counted, duration, number, plain, size
from ttswatch.run.series import Series
from ttswatch.tui import palette
from ttswatch.tui.keys import Place, bindings
from ttswatch.tui.lines import Line, boxed, span, wrapped
from ttswatch.tui.panes.listing import Column
from ttswatch.tui.panes.pane import Pane
from ttswatch.tui.screens.tabled import Tabled
from ttswatch.tui.workspace import Workspace


class Resume(Pane):
    """The same text as the keys copy, for a terminal that has no clipboard."""

    text = ""

    def draw(self, width: int, height: int) -> list[Line]:
        rows = [[span(row)] for row in wrapped(self.text, width - 4, height - 2)]
        return boxed([[span("To go on from it", palette.STRONG)]], rows, width, height)


class Checkpoints(Tabled, inherit_bindings=False):
    PLACES = (Place.LISTS, Place.CHECKPOINTS)
    BINDINGS = bindings(PLACES)

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._resume = Resume()
        self._saved: list[SavedModel] = []
        self._chosen: str | None = None

    def body(self) -> Iterable[Widget]:
        return self.listing, self._resume

    @property
    def _selected(self) -> SavedModel | None:
        return self._saved[self.listing.selected] if self._saved else None

    def show_body(self) -> None:
        snapshot, listing = self.workspace.snapshot, self.listing
        if snapshot is None:
            return
        saved = self._saved = snapshot.state.checkpoints[::-1]
        healthy = {each.name for each in healthy_checkpoints(snapshot.state, snapshot.alerts)}
        usable = (index for index, each in enumerate(saved) if each.name in healthy and each.exists is not False)
        listing.selected = next(
            (index for index, each in enumerate(saved) if each.name == self._chosen), next(usable, 0)
        )
        listing.count, listing.columns = len(saved), _columns(snapshot)
        listing.cells = lambda index: _cells(snapshot, saved[index], saved[index].name in healthy)
        listing.empty = "No checkpoint is named in this log, or lies beside it."
        on_disk = f", {sum(bool(each.exists) for each in saved)} on disk" if snapshot.state.seen.folder else ""
        listing.titles = [[span(counted(len(saved), "checkpoint"), palette.STRONG), span(on_disk, palette.QUIET)]]
        self._resume.display, self._resume.text = bool(saved), self._resume_option() or self._path()
        self._resume.styles.height = 2 + len(wrapped(self._resume.text, self.app.size.width - 4, 3))
        listing.redraw()
        self._resume.redraw()

    def select_row(self, index: int) -> None:
        super().select_row(index)
        self._chosen = self._selected.name if self._selected else None

    def hints(self) -> list[str]:
        return ["back", "app.help", *["copy_path", "copy_resume", "log"] * bool(self._saved), "app.quit"]

    def log_position(self) -> int | None:
        return self._selected.position if self._selected else None

    def _path(self) -> str:
        """A checkpoint that the trainer has deleted may still be held by --keep-good."""
        saved, snapshot = self._selected, self.workspace.snapshot
        return plain(_kept(snapshot, saved) or saved.path) if saved and snapshot else ""

    def _resume_option(self) -> str:
        flag = self.workspace.snapshot.state.run.trainer.wording.restore_flag if self.workspace.snapshot else None
        return flag.format(path=shlex.quote(self._path())) if flag and self._selected else ""

    def _copy(self, text: str, what: str) -> None:
        saved, snapshot = self._selected, self.workspace.snapshot
        if saved and snapshot:
            self.app.copy_to_clipboard(text)
            gone = saved.exists is False and not _kept(snapshot, saved)
            self.workspace.remark = f"Sent the {what} to the clipboard{', but the file is gone' * gone}."

    def open_row(self) -> None:
        self.action_copy_path()

    def action_copy_path(self) -> None:
        self._copy(self._path(), "path")

    def action_copy_resume(self) -> None:
        if option := self._resume_option():
            self._copy(option, "option")
        elif self._selected:
            self.workspace.remark = "This trainer has no known option to resume; y copies the path."


def _columns(snapshot: Snapshot) -> list[Column]:
    return [
        Column("Step", 9, right=True),
        Column("File", 3, elastic=True),
        Column("Best", 6),
        Column(f"Eval {snapshot.state.run.model.headline}", 7, right=True),
        Column("at step", 2, right=True),
        Column("Health", 8),
        Column("On disk", 5),
        Column("Size", 4, right=True),
        Column("Age", 1, right=True),
    ]


def _cells(snapshot: Snapshot, saved: SavedModel, healthy: bool) -> Sequence[Line]:
    evaluated = snapshot.state.run.headline("eval")
    row = _last_evaluation(snapshot, evaluated, saved) if evaluated else None
    value, at = (
        ("", "") if evaluated is None or row is None else (number(evaluated.values[row]), f"{evaluated.steps[row]:,}")
    )
    on_disk = "kept copy" if _kept(snapshot, saved) else {True: "yes", False: "deleted", None: "unknown"}[saved.exists]
    look = palette.QUIET if on_disk == "deleted" else palette.PLAIN
    file = saved.file
    cells = (
        span(f"{saved.step:,}", look),
        span(saved.name, look),
        span("★ best" * saved.best, palette.GOOD),
        span(value, look),
        span(at, palette.QUIET),
        _health(snapshot, saved, healthy),
        span(on_disk, look),
        span(size(file.size) if file else ""),
        span(duration(max(60, snapshot.state.seen.now - file.modified)) if file else "", palette.QUIET),
    )
    return [[cell] for cell in cells]


def _last_evaluation(snapshot: Snapshot, evaluated: Series, saved: SavedModel) -> int | None:
    """The row of the last one before the save."""
    if saved.position is not None and evaluated.log is snapshot.state.run.main:
        earlier = (evaluated.table.positions < saved.position) & (evaluated.steps <= saved.step + 1)
    else:
        earlier = evaluated.steps <= saved.step
    rows = np.flatnonzero(earlier & evaluated.present)
    return int(rows[-1]) if len(rows) else None


def _health(snapshot: Snapshot, saved: SavedModel, healthy: bool) -> Segment:
    troubles = [alert for alert in snapshot.alerts if alert.good_step is not None]
    if saved.abandoned:
        return span("abandoned", palette.WARNING)
    if not healthy:
        return span("after onset", palette.BAD)
    return span("before onset" if any(alert.active for alert in troubles) else "ok", palette.GOOD)


def _kept(snapshot: Snapshot, saved: SavedModel) -> str | None:
    folder = snapshot.state.seen.folder
    return folder.kept.get(saved.step) if folder and not saved.exists else None

"""ESPnet2. Batches are counted within an epoch; the running count comes only with the epoch's results."""

import re

from ttslog.events import Outcome
from ttslog.lines import EpochCounter, LineReader
from ttslog.pairs import REST_OF_LINE, WORD, Pairs
from ttslog.reader import unreadable
from ttslog.roles import DERIVED_COMPUTE_TIME
from ttslog.scanner import marker
from ttslog.trainer import Trainer, Wording
from ttslog.values import COUNT

_PAIRS = Pairs(WORD, "=")
_NOT_RESULTS = ("time", "total_count", "gpu_max_cached_mem_GB")
_NUMBER_BEFORE = re.compile(rf"(?<![\d/])({COUNT})(?:/({COUNT}))?\Z", re.ASCII)


class EspnetReader(LineReader):
    def __init__(self) -> None:
        super().__init__()
        self._epochs = EpochCounter(1)
        self._length = 0
        self._last_batch = 0
        self._finished_epoch = 0

    @marker("The training was ", r"resumed using (\S{1,1000})\s")
    def _resumed(self, path: str) -> None:
        self.restored(path)

    @marker("epoch", " started")
    def _epoch(self) -> None:
        found = _NUMBER_BEFORE.search(self.line_before()[-40:])
        if found and found[2]:
            if int(found[1]) == self.out.progress.epoch:
                self.start_up()
            self._enter(int(found[1]))
            self.advance(epoch_total=int(found[2]), last_epoch=int(found[2]))

    def _enter(self, epoch: int) -> None:
        self._epochs.move_to(epoch, self._length or self._last_batch)
        self.begin_epoch(
            epoch, self.stamp(), epoch_first_step=self._epochs.first_step, epoch_steps=self._length or None
        )

    @marker("epoch", rf":train:\d+-({COUNT})batch: {REST_OF_LINE}")
    def _batches(self, batch: str, rest: str) -> None:
        found = _NUMBER_BEFORE.search(self.line_before()[-16:])
        if found and int(found[1]) != self.out.progress.epoch:
            self._enter(int(found[1]))
        self._last_batch = int(batch)
        names, texts = _PAIRS.read(rest)
        values = list(map(float, texts))
        if "train_time" in names and "iter_time" in names:
            values.append(values[names.index("train_time")] - values[names.index("iter_time")])
            names += (DERIVED_COMPUTE_TIME,)
        self.train(self._epochs.first_step + self._last_batch, names, values, self.stamp())

    @marker("epoch", r" results: \[train\] ([^\n]{0,20000}\n?)")
    def _results(self, rest: str) -> None:
        training, _, others = rest.partition("[valid] ")
        epoch, step = self._epochs.epoch, self.step
        if counted := re.search(rf"total_count=({COUNT}),", training):
            step = max(step, int(counted[1]))
            self._length = step // max(1, epoch)
            self._epochs.first_step = step - self._length
        results = _PAIRS.as_dict(others.partition("[")[0])
        means = {name: float(value) for name, value in results.items() if name not in _NOT_RESULTS}
        self.evaluate(step, tuple(means), list(means.values()), self.stamp())
        self._finished_epoch = step

    @marker("There are no improvements in this epoch", "()")
    @marker("The best model has been updated: ", r"([^\n]*)")
    def _checkpoint(self, criteria: str) -> None:
        # A GAN recipe's criterion, the count of steps, improves with every epoch.
        best = bool(re.search(r"\bvalid\.", criteria))
        self.saved(self._finished_epoch, f"{self._epochs.epoch}epoch.pth", best)

    @marker("The training was ", "finished at")
    @marker(r"\[Early stopping\] ")
    def _done(self) -> None:
        self.end(Outcome.FINISHED)

    @marker("The gradients at all steps are invalid", r"([^\n]{0,200})")
    def _gave_up(self, rest: str) -> None:
        self.fail(f"The gradients at all steps are invalid{rest}")

    _garbled = unreadable("epoch", ":train:")


TRAINER = Trainer(
    name="espnet",
    title="ESPnet2",
    reader=EspnetReader,
    signature=(r"epoch(?<=\depoch)(?: started|:train:\d+-\d+batch: )", r"The training was resumed using "),
    log_names=("train.log",),
    checkpoint_names=("[0-9]*epoch.pth",),
    checkpoint_number=r"^(?P<epoch>\d{1,9})epoch",
    wording=Wording(
        restore_flag="--init_param {path}",
        after_restore="Use a new output folder: --resume loads checkpoint.pth, which is the newest state.",
        full_precision="set use_amp: false",
    ),
)

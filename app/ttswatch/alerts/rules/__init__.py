"""One rule per file. docs/alerts.md gives each one's thresholds and the reasons for them."""

from ttswatch.alerts.rule import Rule
from ttswatch.alerts.rules.amp_collapse import AmpCollapse, SkippedUpdates
from ttswatch.alerts.rules.data import DiscardedCharacters
from ttswatch.alerts.rules.disk import Disk
from ttswatch.alerts.rules.display_cap import AtDisplayCap
from ttswatch.alerts.rules.divergence import Divergence
from ttswatch.alerts.rules.endings import Endings
from ttswatch.alerts.rules.gan_collapse import GanCollapse
from ttswatch.alerts.rules.loader_bound import LoaderBound
from ttswatch.alerts.rules.nan import NonFiniteLoss
from ttswatch.alerts.rules.no_progress import EmptyEpochs, FrozenEval
from ttswatch.alerts.rules.overfit import Overfit
from ttswatch.alerts.rules.plateau import Plateau
from ttswatch.alerts.rules.rate_vanished import RateVanished
from ttswatch.alerts.rules.restore import Restore
from ttswatch.alerts.rules.slow_divergence import SlowDivergence
from ttswatch.alerts.rules.slow_warmup import SlowWarmup
from ttswatch.alerts.rules.slowdown import Slowdown
from ttswatch.alerts.rules.spike import Spike
from ttswatch.alerts.rules.stall import Stall
from ttswatch.alerts.rules.zero_gradients import ZeroGradients

RULES: tuple[type[Rule], ...] = (
    NonFiniteLoss,
    ZeroGradients,
    Divergence,
    SlowDivergence,
    AtDisplayCap,
    Spike,
    AmpCollapse,
    SkippedUpdates,
    GanCollapse,
    Overfit,
    Plateau,
    RateVanished,
    SlowWarmup,
    Slowdown,
    LoaderBound,
    EmptyEpochs,
    FrozenEval,
    DiscardedCharacters,
    Restore,
    Disk,
    Stall,
    Endings,
)

from dataclasses import dataclass
from importlib.util import find_spec
from typing import Any

from askwise.errors import InputError, check_whole
from askwise.models.contract import Progress
from askwise.models.file import Contents
from askwise.models.tracing.base import Tracing, read_easiness
from askwise.models.tracing.course import Course
from askwise.numerics.threads import Map
from askwise.tracing.contract import Attempts
lazy from askwise.tracing.network import Network, fit_network, torch_threads

MOST_UNITS = 1024


@dataclass(eq=False)
class DKT(Tracing):
    """Deep knowledge tracing, which needs PyTorch. `KTM` describes its other parameters.

    It trains on a GPU if there is one, and predicts on the processor. A seed gives the same model only on the
    same device and number of threads.

    Parameters
    ----------
    units
        Of the LSTM.
    sweeps
        The most passes over the answers. It stops sooner once a tenth of the people, held out, gain no more.
    """

    kind = "dkt"

    units: int = 64
    sweeps: int | None = None

    def _check(self) -> None:
        if not find_spec("torch"):
            raise InputError('DKT needs PyTorch. In your clone of askwise, run: pip install ".[deep]"')
        check_whole("The number of units", self.units, 1, MOST_UNITS)

    def _train(
        self, attempts: Attempts, items: int, skills: int, apply: Map, progress: Progress
    ) -> tuple[Network, dict[str, Any]]:
        self._check()
        if self.sweeps is not None:
            check_whole("sweeps", self.sweeps, 1)
        if len(attempts.starts) < 3:
            raise InputError("DKT holds some people out, so it needs at least two. Use --model ktm.")
        with torch_threads(self.threads):
            return fit_network(attempts, items, skills, self.units, self.sweeps, self.seed, progress)

    def _read(self, contents: Contents, course: Course) -> Network:
        self._check()
        counts, units = (
            course.curriculum.counts[: course.curriculum.trained],
            len(contents.arrays["mix.bias"]),
        )
        check_whole("The number of units", units, 1, MOST_UNITS)
        network = Network.blank(read_easiness(contents, course), counts, units)
        network.take(contents.array)
        return network

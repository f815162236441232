from dataclasses import dataclass
from typing import Any, cast

from askwise.fm.limits import WORKING_COPIES, check_size
from askwise.fm.posterior import Posterior
from askwise.models.contract import Progress
from askwise.models.factorization.stored import posterior_arrays, read_posterior
from askwise.models.file import Contents
from askwise.models.tracing.base import Tracing, read_easiness
from askwise.models.tracing.course import Course
from askwise.numerics.threads import Map
from askwise.tracing.contract import Attempts
from askwise.tracing.history import feature_count
from askwise.tracing.machine import Machine, fit_machine
from askwise.tracing.summaries import SUMMARIES, Summaries


@dataclass(eq=False)
class KTM(Tracing):
    """A factorization machine on the item, its skills and the person's history. The default tracer.

    Parameters
    ----------
    rank
        The most factors that it may use.
    q_matrix
        Each item's skills, in place of a column of the answers.
    prerequisites
        A file or a frame with the columns `skill` and `prerequisite`, or a dict of lists.
    seed
        The same seed gives the same model, on any number of threads.
    threads
        All cores by default.
    encoding
        Of those two files.

    Examples
    --------
    >>> import askwise
    >>> log = askwise.Learners().practise(people=100, questions=30)
    >>> askwise.KTM().fit(log).predict(log).columns
    ['prediction', 'lower', 'upper']
    """

    kind = "ktm"
    intervals = True

    rank: int = 4

    def _train(
        self, attempts: Attempts, items: int, skills: int, apply: Map, progress: Progress
    ) -> tuple[Machine, dict[str, Any]]:
        check_size(self.rank, items + skills, WORKING_COPIES)
        machine, report = fit_machine(attempts, items, skills, self.rank, self.seed, apply, progress)
        return machine, {"steps": report["sweeps"], "timed": bool(machine.gap)}

    @property
    def pace(self) -> float:
        return cast(Machine, self._fitted.tracer).gap

    def contents(self) -> Contents:
        (facts, arrays), blocks = super().contents(), cast(Machine, self._fitted.tracer).blocks
        return Contents(
            facts | {"rank": blocks.rank}, arrays | posterior_arrays(Posterior(blocks), "feature")
        )

    def _read(self, contents: Contents, course: Course) -> Machine:
        gap = contents.array("gap", (1,)).item()
        shapes = Summaries.shapes(feature_count(bool(gap)))
        summaries = Summaries(*(contents.array(*entry) for entry in shapes.items()))
        size = course.curriculum.trained + len(course.skills) + SUMMARIES + 3
        return Machine(
            read_easiness(contents, course), gap, summaries, read_posterior(contents, "feature", size).blocks
        )

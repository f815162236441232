from dataclasses import dataclass
from typing import Any, Self, cast

import numpy as np
import polars as pl

from askwise.data.ids import Vocabulary
from askwise.data.skills import read_rates
from askwise.data.values import Coding
from askwise.models.contract import Progress
from askwise.models.file import Contents
from askwise.models.tracing.base import Traced, Tracing
from askwise.models.tracing.course import Course, keys_of
from askwise.numerics.arrays import Floats
from askwise.numerics.threads import Map
from askwise.tracing.contract import Attempts, mean_over
from askwise.tracing.curriculum import Curriculum
from askwise.tracing.markov import PARAMETERS, Chains, Markov, fit_markov


@dataclass(eq=False)
class BKT(Tracing):
    """Bayesian knowledge tracing: each skill is known or not. `KTM` describes its other parameters.

    Parameters
    ----------
    forgetting
        Whether a known skill can be lost.
    per_item
        Whether each item has a guess and a slip of its own.

    Examples
    --------
    >>> rates = {"skill": "sums", "prior": 0.3, "learn": 0.2, "forget": 0, "guess": 0.25, "slip": 0.1}
    >>> answers = pl.DataFrame({"person": "ada", "item": "sums", "correct": [0, 1]})
    >>> BKT.from_skills(pl.DataFrame([rates])).predict(answers)["prediction"].round(3).to_list()
    [0.445, 0.408]
    """

    kind = "bkt"

    forgetting: bool = True
    per_item: bool = True

    @property
    def _markov(self) -> Markov:
        return cast(Markov, self._fitted.tracer)

    @classmethod
    def from_skills(cls, source: Any, encoding: str = "utf-8") -> Self:
        """From a file or a frame such as `skill_table` gives. Each skill is also an item."""
        names, rates = read_rates(source, PARAMETERS, encoding)
        size, model = len(names), cls(per_item=False)
        own = np.arange(size, dtype=np.int32)[:, None]
        curriculum = Curriculum(
            size, own, keys_of(names), np.ones(size), np.ones(size), np.zeros((0, 2), np.int32)
        )
        markov, report = (
            Markov(np.r_[rates, [rates.mean(axis=0)]], np.zeros((0, 2))),
            {"answers": 0, "people": 0},
        )
        course = Course(Vocabulary(names.names), names, curriculum, by_row=True)
        model._learned = Traced(course, markov, report, Coding("binary", [], None), {}, {})
        return model

    def skill_table(self) -> pl.DataFrame:
        """Each skill's `prior`, `learn`, `forget`, `guess` and `slip`."""
        return pl.DataFrame(
            {"skill": self.skills.names} | dict(zip(PARAMETERS, self._markov.skills[:-1].T, strict=True))
        )

    def _train(
        self, attempts: Attempts, items: int, skills: int, apply: Map, progress: Progress
    ) -> tuple[Markov, dict[str, Any]]:
        return fit_markov(attempts, items if self.per_item else 0, skills, bool(self.forgetting), progress)

    def _mastery(self, attempts: Attempts) -> dict[str, Floats]:
        """`smoothed` also knows the attempt's own response, and all later ones."""
        chains = Chains.of(attempts)
        out = np.empty((2, len(chains.entry)))
        out[:, chains.entry] = self._markov.smooth(chains)[1]
        return {"mastery": out[0], "smoothed": out[1]}

    def _item_columns(self) -> pl.DataFrame:
        rates = mean_over(self._fitted.course.curriculum.skills, self._markov.skills.T)
        rates[3:, : len(self._markov.items)] = self._markov.items.T
        return super()._item_columns().hstack(pl.DataFrame(dict(zip(PARAMETERS, rates, strict=True))))

    def _read(self, contents: Contents, course: Course) -> Markov:
        items = course.curriculum.trained * bool(len(contents.arrays["item_rates"]))
        return Markov(
            contents.array("skill_rates", (len(course.skills) + 1, 5)),
            contents.array("item_rates", (items, 2)),
        )

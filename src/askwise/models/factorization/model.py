"""The class that users hold."""

import copy
from collections.abc import Iterable
from dataclasses import KW_ONLY, dataclass, field, fields
from typing import Any, Self, cast

import numpy as np
import polars as pl

from askwise.beliefs.gaussian import GaussianBelief
from askwise.beliefs.observations import Rating, RightWrong
from askwise.data.ids import Vocabulary
from askwise.data.reading import as_pairs, as_responses
from askwise.data.responses import Responses
from askwise.data.values import Coding, Task
from askwise.errors import check_share
from askwise.fm.methods import check_updatable
from askwise.fm.settings import Settings
from askwise.models.contract import Model, Progress, fitted, quiet
from askwise.models.factorization.fitted import Fitted
from askwise.models.factorization.outcomes import task_and_link
from askwise.models.factorization.predicting import predict
from askwise.models.factorization.recommending import recommend
from askwise.models.factorization.scoring import item_columns, score
from askwise.models.factorization.training import Recipe, train
from askwise.models.factorization.updating import absorb
from askwise.models.file import Contents
from askwise.models.scores import Scores
from askwise.numerics.arrays import Ints
from askwise.numerics.threads import workers


@dataclass(eq=False)
class Factorization(Model):
    """A Bayesian factorization machine: score = person's bias + item's bias + ⟨their factors⟩.

    It learns its priors and its noise from the answers, and stops by itself. It uses any context, attributes
    and weights that `askwise.read` was given.

    Parameters
    ----------
    rank
        The most factors that it may use; those that the answers do not support shrink to nothing.
        Rank 0 has biases only.
    seed
        The same seed gives the same model, on any number of threads.
    threads
        All cores by default.
    inference
        "variational", "sgvb", "mcmc", "mean-field", "online" or "sgd".
    link
        "logit" (the default) or "probit", for right/wrong answers.
    implicit
        Also learn from which items each person answered at all.
    sweeps
        Passes over the answers; for mcmc, the number of draws. By default each method chooses.
    batch_size, samples, learning_rate, l2, iterate
        For the methods that have them: see docs/inference.md.

    Examples
    --------
    >>> import askwise
    >>> exam = askwise.simulate_exam(people=300, items=30, seed=0)
    >>> model = askwise.Factorization().fit(exam)
    >>> model.predict(exam).columns
    ['prediction', 'lower', 'upper']
    """

    kind = "factorization"

    rank: int = 15
    seed: int = 0
    threads: int | None = None
    _: KW_ONLY
    inference: str = "variational"
    link: str | None = None
    implicit: bool = False
    sweeps: int | None = None
    batch_size: int | None = None
    samples: int | None = None
    learning_rate: float | None = None
    l2: float | None = None
    iterate: str | None = None
    _learned: Fitted | None = field(default=None, init=False, repr=False)

    @property
    def _fitted(self) -> Fitted:
        return fitted(self._learned)

    def fit(self, data: Any, progress: Progress = quiet) -> Self:
        recipe = Recipe(self.rank, self.inference, self.link, self.implicit, Settings.of(self, self.seed))
        with workers(self.threads) as apply:
            self._learned = train(as_responses(data).answered(), recipe, apply, progress)
        return self

    def partial_fit(self, data: Any) -> Self:
        """Add answers that the model has not seen, with any new people and items. The first call is `fit`.

        The priors and the noise stay as they are, so fit again once the answers have about doubled.
        """
        if self._learned is None:
            return self.fit(data)
        check_updatable(self._fitted.inference)
        return self._absorb(data, people_only=False)

    def fold_in(self, data: Any) -> Self:
        """A copy of the model that also knows the new people who gave these answers. Nobody else changes."""
        return copy.copy(self)._absorb(data, people_only=True)

    def _absorb(self, data: Any, people_only: bool) -> Self:
        answers = self._more(data).answered()
        with workers(self.threads) as apply:
            self._learned = absorb(self._fitted, answers, people_only, apply)
        return self

    def predict(self, data: Any, level: float = 0.9) -> pl.DataFrame:
        """`prediction`, `lower` and `upper` for each row, in order. No response column is needed.

        The interval holds the response with probability `level`; for right/wrong answers, it holds the
        chance of a right one. An ordinal model adds each level's probability. A person or item not seen in
        training is predicted from its attributes, or else drawn from the population.
        """
        check_share("The level", level, 0.9)
        with workers(self.threads) as apply:
            return predict(self._fitted, as_pairs(data, self.roles, self.context), level, apply)

    def recommend(
        self,
        people: Iterable[object] | None = None,
        top: int = 10,
        by: str = "mean",
        level: float = 0.9,
        seen: bool = False,
    ) -> pl.DataFrame:
        """Each person's `top` items, best first: `person`, `rank`, `item`, and the columns of `predict`.

        Parameters
        ----------
        people
            By default everyone that the model knows.
        by
            "mean", or a bound of the interval at `level`: "lower" for safe choices, "upper" to explore.
        seen
            Whether to include the items that the person has answered.
        """
        check_share("The level", level, 0.9)
        with workers(self.threads) as apply:
            return recommend(self._fitted, people, top, by, level, seen, apply)

    def start(self, people: int = 1) -> GaussianBelief:
        return self._fitted.bank.start(people)

    def _scores(self, answers: Responses, method: str) -> Scores:
        with workers(self.threads) as apply:
            return score(self._fitted, answers, method, apply)

    def _item_columns(self) -> pl.DataFrame:
        return item_columns(self._fitted)

    def check_response(self, response: float) -> None:
        self._fitted.outcome.check(response)

    @property
    def items(self) -> Vocabulary:
        return self._fitted.items.ids

    @property
    def askable(self) -> Ints:
        return (codes := super().askable)[self._fitted.items.counts[codes] > 0]

    @property
    def flags(self) -> dict[str, str]:
        return self._fitted.flags

    @property
    def context(self) -> list[str]:
        return self._fitted.context.encoding.names if self._fitted.context else []

    @property
    def coding(self) -> Coding:
        outcome = self._fitted.outcome
        cut = outcome.positive_from if isinstance(outcome, RightWrong) else None
        return Coding(cast(Task, task_and_link(outcome)[0]), self._fitted.missing, cut)

    @property
    def roles(self) -> dict[str, str]:
        return self._fitted.roles

    def summary(self) -> dict[str, Any]:
        learned, scale = self._fitted, self._fitted.outcome
        return {
            "task": self.task,
            "answers": len(learned.seen[0]) if learned.seen else int(learned.items.counts.sum()),
            "people": int(np.count_nonzero(learned.people.counts)),
            "items": int(np.count_nonzero(learned.items.counts)),
            "rank": learned.items.blocks.rank,
            "inference": learned.inference,
            **learned.report,
        } | ({"noise": scale.unit * scale.noise**0.5} if isinstance(scale, Rating) else {})

    def contents(self) -> Contents:
        facts, arrays = self._fitted.contents()
        names = [own.name for own in fields(self) if own.init and own.name != "threads"]
        settings = {name: np.asarray(getattr(self, name)).item() for name in names}  # as Python's own types
        return Contents({"settings": settings} | facts, arrays)

    @classmethod
    def from_contents(cls, contents: Contents) -> Self:
        model = cls(**contents.facts["settings"])
        model._learned = Fitted.from_contents(contents)
        return model

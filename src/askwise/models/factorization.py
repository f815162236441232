"""The factorization machine on people and items."""

import logging
from dataclasses import asdict, dataclass, replace
from typing import Any, Self

import numpy as np
import polars as pl

from askwise.beliefs.gaussian import Bank, GaussianBelief
from askwise.beliefs.observations import Rating, RightWrong
from askwise.data.ids import Vocabulary
from askwise.data.reading import as_pairs, as_responses
from askwise.data.responses import Responses
from askwise.data.values import Task
from askwise.errors import InputError, check_whole
from askwise.fm.design import Pairs
from askwise.fm.likelihoods import Logit, Normal
from askwise.fm.limits import check_size
from askwise.fm.spectral import spectral_start
from askwise.fm.variational import fit_variational
from askwise.models.contract import Model, Progress, quiet
from askwise.models.features import Features
from askwise.models.file import Contents
from askwise.models.newcomers import find_ids
from askwise.numerics.arrays import Floats
from askwise.numerics.lazy import lazy
from askwise.numerics.sparse import sort_by_group
from askwise.numerics.threads import split, workers

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class _Fitted:
    people: Features
    items: Features
    observation: Rating | RightWrong
    roles: dict[str, str]
    sweeps: int

    @lazy
    def bank(self) -> Bank:
        blocks, counts = self.items.blocks, self.items.counts
        return Bank(blocks.rank + 1, blocks.first, blocks.second, counts / counts.sum(), self.observation)


class Factorization(Model):
    """A Bayesian factorization machine: score = person's bias + item's bias + ⟨their factors⟩.

    It learns its priors and its noise from the answers, and stops by itself.

    Parameters
    ----------
    rank
        The most factors that it may use; those that the answers do not support shrink to nothing.
        Rank 0 has biases only.
    seed
        The same seed gives the same model, on any number of threads.
    threads
        All cores by default.

    Examples
    --------
    >>> import askwise
    >>> exam = askwise.simulate_exam(people=300, items=30, seed=0)
    >>> model = askwise.Factorization().fit(exam)
    >>> model.predict(exam).columns
    ['prediction', 'lower', 'upper']
    """

    kind = "factorization"

    def __init__(self, rank: int = 15, seed: int = 0, threads: int | None = None) -> None:
        self.rank, self.seed, self.threads = rank, seed, threads
        self._learned: _Fitted | None = None

    def __repr__(self) -> str:
        return f"Factorization(rank={self.rank}, seed={self.seed}, threads={self.threads})"

    @property
    def _fitted(self) -> _Fitted:
        if self._learned is None:
            raise InputError("This model is not fitted yet. Call fit first.")
        return self._learned

    def fit(self, data: Any, progress: Progress = quiet) -> Self:
        check_whole("The seed", self.seed, 0)
        answers = as_responses(data).answered()
        ids = answers.person, answers.item
        sizes = [len(column.vocabulary) for column in ids]
        check_size(self.rank, sum(sizes))
        scale, response = _standardise(answers)
        with workers(self.threads) as apply:
            pairs = Pairs([column.codes for column in ids], sizes, response, apply)
            start = spectral_start(pairs, Normal() if scale else Logit(), self.rank, self.seed, apply)
            state, sweeps, settled = fit_variational(pairs, start, apply, progress)
        if not settled:
            _log.info(f"The fit was still creeping after {sweeps} sweeps, as when answers have no noise.")
        people, items = (
            Features(column.vocabulary, blocks, group.counts.astype(np.float64))
            for column, blocks, group in zip(ids, state.blocks, pairs.groups, strict=True)
        )
        observation: Rating | RightWrong = RightWrong(answers.positive_from)
        if scale and isinstance(state.likelihood, Normal):
            observation = replace(scale, noise=float(state.likelihood.noise))
        self._learned = _Fitted(people, items, observation, answers.roles, sweeps)
        return self

    def predict(self, data: Any, level: float = 0.9) -> pl.DataFrame:
        """`prediction`, `lower` and `upper` for each row, in order. No response column is needed.

        The interval holds the response with probability `level`; for right/wrong answers, it holds the
        chance of a right one. A person or item not seen in training is drawn from the population.
        """
        if not 0 < level < 1:
            raise InputError(f"The level must lie between 0 and 1, as 0.9 does, not {level!r}.")
        fitted, rows = self._fitted, as_pairs(data, self.roles)
        out = np.empty((3, len(rows)))
        if len(rows):
            people, items = find_ids(rows, fitted.people.ids, fitted.items.ids)
            partners = fitted.items.gather(items)
            positions = np.arange(len(rows), dtype=np.int32)
            starts, order, _ = sort_by_group(
                rows.person.codes, len(people), positions, np.zeros(len(rows), np.float32)
            )

            def score(some: slice) -> None:
                edges = starts[some.start : some.stop + 1]
                at = order[edges[0] : edges[-1]]
                moments = fitted.people.gather(people[some]).scores(
                    edges - edges[0], rows.item.codes[at], partners
                )
                out[0, at] = fitted.observation.outlook(*moments)[0]
                out[1, at], out[2, at] = fitted.observation.interval(*moments, level)

            with workers(self.threads) as apply:
                apply(score, split(np.diff(starts) + 20, 50_000))
        prediction, lower, upper = out
        # A skewed probability can have its mean outside a narrow central interval.
        return pl.DataFrame(
            {
                "prediction": prediction,
                "lower": np.minimum(lower, prediction),
                "upper": np.maximum(upper, prediction),
            }
        )

    def start(self, people: int = 1) -> GaussianBelief:
        newcomer = self._fitted.people.newcomer
        return GaussianBelief(self._fitted.bank, newcomer.mean(), newcomer.covariance()).select(
            np.zeros(people, int)
        )

    def check_response(self, response: float) -> None:
        self._fitted.observation.check(response)

    @property
    def items(self) -> Vocabulary:
        return self._fitted.items.ids

    @property
    def task(self) -> Task:
        return "numeric" if isinstance(self._fitted.observation, Rating) else "binary"

    @property
    def roles(self) -> dict[str, str]:
        return self._fitted.roles

    def summary(self) -> dict[str, Any]:
        fitted, scale = self._fitted, self._fitted.observation
        return {
            "task": self.task,
            "answers": int(fitted.items.counts.sum()),
            "people": len(fitted.people.ids),
            "items": len(fitted.items.ids),
            "rank": fitted.items.blocks.rank,
            "sweeps": fitted.sweeps,
        } | ({"noise": scale.unit * scale.noise**0.5} if isinstance(scale, Rating) else {})

    def contents(self) -> Contents:
        fitted = self._fitted
        facts = {
            "rank": fitted.items.blocks.rank,
            "seed": int(self.seed),
            "sweeps": fitted.sweeps,
            "task": self.task,
            "observation": asdict(fitted.observation),
            "roles": fitted.roles,
            "ids": {"person": fitted.people.ids.names, "item": fitted.items.ids.names},
        }
        return Contents(facts, fitted.people.arrays("person") | fitted.items.arrays("item"))

    @classmethod
    def from_contents(cls, contents: Contents) -> Self:
        facts = contents.facts
        model = cls(int(facts["rank"]), int(facts["seed"]))
        people, items = (Features.from_contents(contents, role, model.rank) for role in ("person", "item"))
        numbers = facts["observation"]
        if not all(isinstance(value, int | float | None) for value in numbers.values()):
            raise ValueError("observation")
        observation = {"numeric": Rating, "binary": RightWrong}[facts["task"]](**numbers)
        model._learned = _Fitted(people, items, observation, dict(facts["roles"]), int(facts["sweeps"]))
        return model


def _standardise(answers: Responses) -> tuple[Rating | None, Floats]:
    """The scale of numeric responses, and what the engine fits. Any unit then gives the same model."""
    values = answers.response
    low, high = float(values.min()), float(values.max())
    if low == high:
        raise InputError(
            f"{answers.origin}: every response is {low:g}, so there is nothing to learn. "
            "Check the response column (--response) and any --positive-from."
        )
    if answers.task == "binary":
        return None, values.astype(np.float32)
    centre = float(values.mean())
    deviations = values - centre
    deviations /= high - low  # first, so that no square overflows
    spread = float(np.einsum("i,i", deviations, deviations) / len(values)) ** 0.5
    # An extreme that recurs is the end of a scale. One that does not is just the largest so far.
    bounded = bool(
        all(np.count_nonzero(values == end) > 1 for end in (low, high))
        or (low.is_integer() and high.is_integer())
    )
    scale = Rating(centre, spread * (high - low), 1, low, high, bounded)
    return scale, np.multiply(deviations, 1 / spread, dtype=np.float32, casting="same_kind")

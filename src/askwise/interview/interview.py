"""An adaptive test or questionnaire for one person."""

import copy
import math
import uuid
from collections.abc import Iterable
from numbers import Real
from typing import NamedTuple

import numpy as np
import polars as pl

from askwise.beliefs.contract import Answers, Belief
from askwise.data.ids import as_id
from askwise.errors import InputError, check_whole, quoted
from askwise.interview.step import Sitting
from askwise.models.contract import Model
from askwise.numerics.arrays import Floats, Ints
from askwise.policies.catalogue import DEFAULT, make_policy

_LOG = {"person": str, "item": str, "response": float, "step": int, "probability": float}


class Question(NamedTuple):
    item: str
    probability: float  # that it had of being asked


class Interview:
    """Asks one person one item after another, and learns from each answer.

    Parameters
    ----------
    model
        A fitted model. The person starts as a newcomer to it.
    policy
        A name such as "precise" or "target:0.7". By default "gentle" for right/wrong answers, and
        "precise" for ratings.
    items
        Those that may be asked, each once. By default all that someone answered in training.
    seed
        Fixes the draws. Leave it out for real people, or they all get the same "random" questions.
    questions
        The interview ends after this many answers, or else when the items run out.
    person
        The id in the log. By default a random one, so that logs can be joined.

    Examples
    --------
    >>> import askwise
    >>> model = askwise.Factorization().fit(askwise.simulate_exam(people=300, items=30, seed=0))
    >>> interview = askwise.Interview(model, questions=5)
    >>> before = interview.predict(["q1"])
    >>> while question := interview.next():
    ...     interview.answer(question.item, 1)
    >>> len(interview.log), bool(interview.predict(["q1"]) > before)
    (5, True)
    """

    def __init__(
        self,
        model: Model,
        policy: str | None = None,
        items: Iterable[object] | None = None,
        seed: int | None = None,
        questions: int | None = None,
        person: object = None,
    ) -> None:
        for name, value in ("The seed", seed), ("The number of questions", questions):
            if value is not None:
                check_whole(name, value, 0)
        self._model = copy.copy(model)  # so that a refit cannot renumber the items under way
        self._policy, belief = make_policy(policy or DEFAULT[model.task]), model.start()
        self._policy.check(belief)
        candidates = model.askable if items is None else np.unique(self._find(items))
        if not len(candidates):
            raise InputError("An interview needs at least one item. Leave out `items` to use the whole bank.")
        self._sitting = Sitting(belief, candidates[None], np.ones((1, len(candidates)), bool))
        self._rng, self._most = np.random.default_rng(seed), math.inf if questions is None else questions
        self._person = as_id(uuid.uuid4().hex if person is None else person)
        self._pending: Question | None = None
        self._answered: dict[str, tuple[float, float | None]] = {}  # the response, and the probability

    def next(self) -> Question | None:
        """The question to ask, the same until an answer comes; None once the interview is over."""
        if self._pending is None and len(self._answered) < self._most and self._sitting.allowed.any():
            asked = self._sitting.ask(self._policy, self._rng)
            self._pending = Question(self._model.items.names[asked.item[0]], float(asked.probability[0]))
        return self._pending

    def answer(self, item: object, response: float) -> None:
        """Take the response to any item not yet answered. If it was not asked, it has no probability."""
        code = self._find([item])
        if (name := self._model.items.names[code[0]]) in self._answered:
            raise InputError(f"The item {name!r} is already answered. Call next() for another.")
        if not isinstance(response, Real | np.bool_) or not math.isfinite(response):
            raise InputError(f"A response must be a number, not {response!r}.")
        self._model.check_response(float(response))
        self._sitting = self._sitting.answer(Answers(code, np.array([float(response)])))
        pending, self._pending = self._pending, None
        self._answered[name] = (
            float(response),
            pending.probability if pending and pending.item == name else None,
        )

    def predict(self, items: Iterable[object] | None = None) -> Floats:
        """The expected response to each item, or to the whole bank in the order of `model.items.names`."""
        codes = np.arange(len(self._model.items)) if items is None else self._find(items)
        return self.belief.forecast(codes[None]).expected[0].astype(np.float64)

    @property
    def belief(self) -> Belief:
        return self._sitting.belief

    @property
    def log(self) -> pl.DataFrame:
        """The answers so far, with each question's step and probability. `fit` takes it as it is."""
        rows = [
            (self._person, item, response, step, probability)
            for step, (item, (response, probability)) in enumerate(self._answered.items())
        ]
        return pl.DataFrame(rows, schema=_LOG, orient="row")

    def _find(self, items: Iterable[object]) -> Ints:
        items = [items] if isinstance(items, str) else list(items)
        codes = self._model.items.find(items)
        if unknown := [items[k] for k in np.flatnonzero(codes < 0)]:
            known = self._model.items.examples()
            raise InputError(f"The model has no item called {quoted(unknown)}. Its items are like {known}.")
        return codes

"""An adaptive test or questionnaire for one person."""

import copy
import json
import math
import secrets
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime
from numbers import Real
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from askwise.beliefs.contract import Answers, Belief
from askwise.data.ids import as_id
from askwise.errors import InputError, check_whole
from askwise.interview.design import Design, find_items
from askwise.interview.logbook import LOG
from askwise.interview.rules import Rules
from askwise.interview.stopping import EXHAUSTED, REASONS, Stopping
from askwise.models.contract import Model
from askwise.numerics.arrays import Floats
from askwise.policies.contract import Score

_FORMAT = 1
_LIKENESS = 32
_ANOTHER = "This interview began on another model. Load that one to resume it."
_NAMES = list(REASONS)


class Question(NamedTuple):
    item: str
    probability: float  # that it had of being asked


class _Answered(NamedTuple):
    item: str
    response: float | None
    probability: float | None
    time: float | None


class Result(NamedTuple):
    measure: str  # "ability", or "expected score": the mean response to the whole bank
    value: float
    standard_error: float | None
    lower: float | None
    upper: float | None
    passed: bool | None  # whether the value reaches the pass mark, if there is one and an answer
    ended: str | None  # "length", "precision", "decision" or "exhausted"; None until it has


class Interview:
    """Asks one person one item after another, and learns from each answer.

    Parameters
    ----------
    model
        A fitted model. The person starts as a newcomer to it.
    policy
        A name such as "precise" or "gentle:0.8", or a function from a forecast and the history to scores.
        By default "gentle" for right/wrong answers, "precise" for ratings, and "gain" for a tracer.
    items
        Those that may be asked, each once unless the model is a tracer. By default all but the flagged.
    seed
        Fixes the draws. Leave it out for real people, or they all get the same "random" questions.
    questions
        The interview ends after this many, or else when the items run out.
    person
        The id in the log. By default a random one, so that logs can be joined.
    rules
        Quotas and the like: see `Rules`.
    precision
        It ends once the standard error is this low.
    pass_mark, level
        It ends once the interval at that level lies on one side of the mark.

    Examples
    --------
    >>> import askwise
    >>> model = askwise.Factorization().fit(askwise.simulate_exam(people=300, items=30, seed=0))
    >>> interview = askwise.Interview(model, questions=5)
    >>> before = interview.predict(["q1"])
    >>> while question := interview.next():
    ...     interview.answer(question.item, 1)
    >>> len(interview.log), bool(interview.predict(["q1"]) > before), interview.result.ended
    (5, True, 'length')
    """

    def __init__(
        self,
        model: Model,
        policy: str | Score | None = None,
        items: Iterable[object] | None = None,
        seed: int | None = None,
        questions: int | None = None,
        person: object = None,
        *,
        rules: Rules | None = None,
        precision: float | None = None,
        pass_mark: float | None = None,
        level: float = 0.95,
    ) -> None:
        self._seed = secrets.randbits(63) if seed is None else seed
        check_whole("The seed", self._seed, 0)
        self._model = copy.copy(model)  # so that a refit cannot renumber the items under way
        self._bank, self._named, self._rules = model.items, items is not None, rules
        self._design = Design.of(
            self._model, policy, items, rules, Stopping(questions, precision, pass_mark, level)
        )
        self._sitting, self._custom = self._design.begin(1), callable(policy)
        self._rng, self._draws = np.random.default_rng(self._seed), 0
        self._person = as_id(person) or secrets.token_hex(16)
        self._pending: dict[str, Question] = {}
        self._answered: list[_Answered] = []
        self._now: float | None = None  # until the next answer
        self._exhausted = False

    def next(self) -> Question | None:
        """The question to ask, the same until an answer comes; None once the interview is over."""
        self._fill(1)
        return next(iter(self._pending.values()), None)

    def batch(self, size: int) -> list[Question]:
        """Questions to ask together, chosen to complement each other. They stay until each is answered."""
        check_whole("The size of a batch", size, 1)
        self._fill(size)
        return list(self._pending.values())[:size]

    def _fill(self, size: int) -> None:
        sitting, (_, _, policy, stopping, _) = self._sitting, self._design
        if len(self._pending) >= size or self._exhausted or stopping.reasons(sitting)[0]:
            return
        waiting = list(self._pending)
        size = min(size, stopping.questions - len(self._answered)) if stopping.questions else size
        for _ in range(size - len(waiting)):
            for item in waiting:
                sitting = sitting.awaiting(self._bank.find([item]))
            asked = sitting.ask(policy, self._rng)
            self._draws += 1
            if not (probability := asked.probability.item()):
                self._exhausted = not self._pending
                return
            waiting = [name := self._bank.names[asked.item.item()]]
            self._pending[name] = Question(name, probability)

    def wait(self, until: float | datetime) -> None:
        """Set the time of the next answer, in seconds or as a date, for a tracer fitted with times."""
        if isinstance(until, datetime):
            until = until.replace(tzinfo=until.tzinfo or UTC).timestamp()
        if not isinstance(until, Real) or not math.isfinite(until):
            raise InputError(f"A time must be a datetime or a number of seconds, not {until!r}.")
        if (last := self._answered[-1].time if self._answered else until) is None:
            raise InputError("The earlier answers have no time. Call wait before the first answer.")
        if until < last:
            raise InputError("This time is before an earlier answer's. Give the answers in order.")
        self._now, self._sitting = float(until), self._sitting._replace(belief=self.belief.at(float(until)))

    def answer(self, item: object, response: float) -> None:
        """Take the response to any item, once each unless people learn. Unasked, it has no probability."""
        if not isinstance(response, int | float | Real | np.bool_) or not math.isfinite(response):
            raise InputError(f"A response must be a number, not {response!r}. For no answer, call skip.")
        self._model.check_response(float(response))
        self._record(item, float(response))

    def skip(self, item: object) -> None:
        """The person cannot answer, as with a film that they have not seen. It counts as a question."""
        self._record(item, None)

    def _record(self, item: object, response: float | None) -> None:
        code = find_items(self._bank, [item])
        name = self._bank.names[code.item()]
        if not (self._sitting.repeats or name in self._pending) and any(
            own.item == name for own in self._answered
        ):
            raise InputError(f"The item {name!r} is already answered. Call next() for another.")
        self._sitting = self._sitting.answer(Answers(code, np.array([response], float)))
        if not (question := self._pending.pop(name, None)):
            self._pending.clear()
        self._answered.append(
            _Answered(name, response, question.probability if question else None, self._now)
        )
        if self._now is not None:
            self.wait(self._now + self._model.pace)

    def predict(self, items: Iterable[object] | None = None) -> Floats:
        """The expected response to each item, or to the whole bank in the order of `model.items.names`."""
        codes = None if items is None else find_items(self._bank, items)[None]
        return self.belief.forecast(codes).expected[0].astype(np.float64)

    @property
    def person(self) -> str:
        return self._person

    @property
    def pending(self) -> list[Question]:
        """Those that were asked, and await their answers."""
        return list(self._pending.values())

    @property
    def belief(self) -> Belief:
        return self._sitting.belief

    def beliefs(self) -> Iterator[Belief]:
        """Before the first answer, and after each."""
        yield (belief := self._design.newcomer)
        for answers, own in zip(self._sitting.history, self._answered, strict=True):
            yield (belief := (belief if own.time is None else belief.at(own.time)).update(answers))

    @property
    def result(self) -> Result:
        """Where the person stands, and why the interview has ended if it has."""
        estimate, stopping = self.belief.estimate(), self._design.stopping
        reason = stopping.reasons(self._sitting)[0]
        if not reason and (self._exhausted or not self._sitting.allowed.any()):
            reason = EXHAUSTED
        value, *spread = (values.item() for values in (*estimate, *stopping.interval(estimate)))
        error, lower, upper = (None if math.isnan(number) else number for number in spread)
        judged = any(own.response is not None for own in self._answered)
        passed = value >= stopping.pass_mark if judged and stopping.pass_mark is not None else None
        ended = None if self._pending else _NAMES[reason] or None
        return Result(self.belief.measure, value, error, lower, upper, passed, ended)

    @property
    def log(self) -> pl.DataFrame:
        """The answers so far, with each question's step and probability. `fit` takes it as it is."""
        rows = [(self._person, *own[:2], step, own.probability) for step, own in enumerate(self._answered)]
        log, times = (
            pl.DataFrame(rows, schema=LOG, orient="row"),
            pl.Series([own.time for own in self._answered], dtype=pl.Float64),
        )
        return log.with_columns(timestamp=times) if times.count() else log

    def to_json(self) -> str:
        """All that `from_json` needs beside the model."""
        named = (
            [self._bank.names[code] for code in np.flatnonzero(self._design.allowed)] if self._named else None
        )
        saved = {
            "format": _FORMAT,
            "person": self._person,
            "policy": None if self._custom else self._design.policy.name,
            "items": named,
            "stopping": self._design.stopping._asdict(),
            "rules": self._rules and self._rules.state(),
            "seed": str(self._seed),  # JavaScript would round a number this long
            "draws": self._draws,
            "answers": self._answered,
            "now": self._now,
            "pending": list(self._pending.values()),
            "exhausted": self._exhausted,
            "belief": self.belief.state(),
            "model": self._likeness().tolist(),
        }
        return json.dumps(saved, allow_nan=False)

    def _likeness(self) -> Floats:
        """A few predictions, which tell models apart and do not depend on the machine."""
        items = np.linspace(0, len(self._bank) - 1, min(len(self._bank), _LIKENESS)).astype(int)
        return np.r_[len(self._bank), self._design.newcomer.forecast(items[None]).expected[0]]

    @classmethod
    def from_json(
        cls, text: str | bytes, model: Model, policy: Score | None = None, rules: Rules | None = None
    ) -> Interview:
        """Go on from `to_json`, at the same pending question.

        Give `policy` again if it was a function, and `rules` to go on sharing their exposure cap.
        """
        try:
            saved = json.loads(text)
            if saved["format"] > _FORMAT:
                raise InputError(
                    "This interview was saved by a later release of askwise. Upgrade to resume it."
                )
            return cls._resumed(saved, model, policy, rules)
        except InputError:
            raise
        except KeyError, IndexError, TypeError, ValueError, AttributeError, OverflowError, RecursionError:
            raise InputError(
                "This is not a saved interview of this model, or it is cut short or damaged."
            ) from None

    @classmethod
    def _resumed(
        cls, saved: dict[str, Any], model: Model, policy: Score | None, rules: Rules | None
    ) -> Interview:
        if not (chosen := saved["policy"] or policy):
            raise InputError("This interview ran on a function of your own. Pass it again as `policy`.")
        own = Rules.from_state(saved["rules"]) if rules is None and saved["rules"] else rules
        interview = cls(
            model,
            chosen,
            saved["items"],
            int(saved["seed"]),
            person=saved["person"],
            rules=own,
            **saved["stopping"],
        )
        if rules and (exposure := interview._design.restraints.exposure) and exposure.people > 1:
            exposure.people -= 1  # it was counted when it began
        likeness = interview._likeness()
        if len(likeness) != len(saved["model"]) or not np.allclose(likeness, saved["model"], 0, 1e-4):
            raise InputError(_ANOTHER)
        for item, response, probability, time in saved["answers"]:
            if time is not None:
                interview.wait(time)
            interview.skip(item) if response is None else interview.answer(item, response)
            interview._answered[-1] = interview._answered[-1]._replace(probability=probability)
        if saved["now"] is not None:
            interview.wait(saved["now"])
        replayed, restored = interview.belief, interview.belief.restore(saved["belief"])
        if not np.allclose(replayed.estimate().value, restored.estimate().value, atol=1e-4):
            raise InputError(_ANOTHER)
        find_items(model.items, [item for item, _ in saved["pending"]])
        interview._pending = {item: Question(item, float(chance)) for item, chance in saved["pending"]}
        interview._draws, interview._exhausted = int(saved["draws"]), bool(saved["exhausted"])
        interview._rng = np.random.Generator(np.random.PCG64(interview._seed).advance(interview._draws))
        return interview

"""Bayesian knowledge tracing: each skill is known or not, in a hidden Markov chain.

An answer with several skills is evidence for each, and its chance is the mean of theirs.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import ClassVar, NamedTuple

import numpy as np

from askwise.numerics.arrays import Floats, Ints
from askwise.numerics.jit import inlined, jit
from askwise.tracing.contract import Attempts, Outlook

PARAMETERS = "prior", "learn", "forget", "guess", "slip"
_FIRST = np.array([0.5, 0.1, 0.02, 0.25, 0.1])
_STRENGTH = 10  # imagined cases at the rates of all skills
_ITEM_STRENGTH = 6  # and at those of an item's skill
_MOST = 0.95  # of guess + slip and of learn + forget, so that a right answer always speaks for knowing
_TOLERANCE, _MOST_STEPS = 2e-5, 60  # of the log-likelihood, for each answer


class Chains(NamedTuple):
    """Each answer once for each of its skills, in order of the person, the skill and then time."""

    entry: Ints  # its place among the attempts' skills
    starts: Ints
    skill: Ints
    item: Ints
    response: Floats

    @classmethod
    def of(cls, attempts: Attempts) -> Chains:
        rows, places = np.nonzero(attempts.skills >= 0)
        skill = attempts.skills[rows, places]
        order = np.argsort(chain := attempts.person[rows] * (int(skill.max()) + 1) + skill, kind="stable")
        rows, starts = rows[order], np.flatnonzero(np.diff(chain[order], prepend=-1, append=-1))
        return cls(order, starts, skill[order], attempts.item[rows], attempts.response[rows])


@dataclass(frozen=True)
class Markov:
    skills: Floats  # (skills + 1, PARAMETERS); the last is for any that training lacks
    items: Floats  # (items, 2): guess and slip. With no rows, every item has its skills'

    uncertain: ClassVar[bool] = True
    mastered_at: ClassVar[float] = 0.95

    def start(self, people: int) -> Floats:
        return np.tile(self.skills[:, 0], (people, 1))

    def run(self, attempts: Attempts, states: Floats) -> Outlook:
        out = np.zeros((4, len(attempts.item)))
        _run(attempts, self.skills, self.items, states, out)
        return Outlook(*out)

    def knowledge(self, states: Floats) -> Floats:
        return states[:, :-1]

    def arrays(self) -> dict[str, Floats]:
        return {"skill_rates": self.skills, "item_rates": self.items}

    def smooth(self, chains: Chains) -> tuple[float, Floats, Floats, Floats]:
        """The log-likelihood; the filtered and the smoothed knowledge; and the expected cases and events.

        Those are (2, …): for each of the `PARAMETERS` of each skill, and for each item's guess and slip.
        """
        known = np.empty((2, len(chains.item)))
        by_skill, by_item = np.zeros((2, *self.skills.shape)), np.zeros((2, *self.items.shape))
        return _smooth(chains, self.skills, self.items, known, by_skill, by_item), known, by_skill, by_item


def fit_markov(
    attempts: Attempts, items: int, skills: int, forgetting: bool, progress: Callable[[float], None]
) -> tuple[Markov, dict[str, float]]:
    """By EM, for all skills at once. With no `items`, guess and slip are by skill."""
    chains, free = Chains.of(attempts), np.array([1, 1, forgetting, 1, 1])
    model, before = Markov(np.tile(_FIRST * free, (skills + 1, 1)), np.tile(_FIRST[3:], (items, 1))), -np.inf
    home = np.zeros(items, np.intp)  # a skill of each item
    if items:
        home[attempts.item] = attempts.skills[:, 0]
    for step in range(1, _MOST_STEPS + 1):
        likelihood, _, (cases, events), (own_cases, own_events) = model.smooth(chains)
        progress(step / _MOST_STEPS)
        if abs(likelihood - before) < _TOLERANCE * len(chains.item):
            break
        usual = (events.sum(axis=0) + _STRENGTH * _FIRST) / (cases.sum(axis=0) + _STRENGTH)
        rates = (events + _STRENGTH * usual) / (cases + _STRENGTH) * free
        rates[:, 1:3], rates[:, 3:] = _capped(rates[:, 1:3]), _capped(rates[:, 3:])
        own = (own_events + _ITEM_STRENGTH * rates[home, 3:]) / (own_cases + _ITEM_STRENGTH)
        model, before = Markov(rates, _capped(own)), likelihood
    return model, {"steps": step, "log_likelihood": likelihood}


def _capped(pairs: Floats) -> Floats:
    return pairs * np.minimum(_MOST / pairs.sum(axis=1, keepdims=True), 1)


@inlined
def _noise(skills: Floats, items: Floats, skill: int, item: int) -> tuple[float, float]:
    return (
        (items[item, 0], items[item, 1]) if 0 <= item < len(items) else (skills[skill, 3], skills[skill, 4])
    )


@inlined
def _step(
    known: float, guess: float, slip: float, learn: float, forget: float, y: float
) -> tuple[float, float, float]:
    """The probability of the response, and that of knowing once it is seen and after the next transition."""
    knowing, guessing = known * (1 - slip if y else slip), (1 - known) * (guess if y else 1 - guess)
    seen = knowing / (knowing + guessing)
    return knowing + guessing, seen, seen * (1 - forget) + (1 - seen) * learn


@jit
def _run(attempts: Attempts, skills: Floats, items: Floats, states: Floats, out: Floats) -> None:
    starts, item, _, needs, response, _ = attempts
    for person in range(len(states)):
        for t in range(starts[person], starts[person + 1]):
            count = total = variance = 0.0
            for place in range(needs.shape[1]):
                s = needs[t, place]
                if s < 0:
                    break
                known, (guess, slip) = states[person, s], _noise(skills, items, s, item[t])
                count, total = count + 1, total + guess + known * (1 - slip - guess)
                variance += known * (1 - known) * (1 - slip - guess) ** 2
                if not np.isnan(response[t]):
                    states[person, s] = _step(known, guess, slip, skills[s, 1], skills[s, 2], response[t])[2]
            chance = total / count
            out[0, t] = chance
            out[1, t] = variance / (count * chance * (1 - chance)) ** 2


@jit
def _smooth(
    chains: Chains, skills: Floats, items: Floats, known: Floats, by_skill: Floats, by_item: Floats
) -> float:
    _, starts, skill, item, response = chains
    total = 0.0
    for chain in range(len(starts) - 1):
        first, last, s = starts[chain], starts[chain + 1], skill[starts[chain]]
        now, learn, forget, product = skills[s, 0], skills[s, 1], skills[s, 2], 1.0
        for t in range(first, last):
            known[0, t] = known[1, t] = now
            if not np.isnan(response[t]):
                guess, slip = _noise(skills, items, s, item[t])
                chance, known[1, t], now = _step(now, guess, slip, learn, forget, response[t])
                product *= chance
                if product < 1e-200:  # a logarithm for each answer would double the time
                    total, product = total + np.log(product), 1.0
        total += np.log(product)
        later = now  # the smoothed knowledge at the next attempt, whose filtered knowledge is `now`
        for t in range(last - 1, first - 1, -1):
            y = response[t]
            if not np.isnan(y):
                seen = known[1, t]
                forgot = seen * forget * (1 - later) / max(1 - now, 1e-300)
                learned = (1 - seen) * learn * later / max(now, 1e-300)
                later = min(max(later - learned + forgot, 0.0), 1.0)
                moves = 1.0 * (t < last - 1)
                for k, cases, events in (
                    (1, moves * (1 - later), moves * learned),
                    (2, moves * later, moves * forgot),
                    (3, 1 - later, (1 - later) * y),
                    (4, later, later * (1 - y)),
                ):
                    by_skill[0, s, k] += cases
                    by_skill[1, s, k] += events
                    if k > 2 and 0 <= item[t] < len(items):
                        by_item[0, item[t], k - 3] += cases
                        by_item[1, item[t], k - 3] += events
            known[1, t], now = later, known[0, t]
        by_skill[0, s, 0] += 1
        by_skill[1, s, 0] += later
    return total

"""Score, restrict, draw, answer, update. Live interviews and their evaluation both run this."""

from typing import NamedTuple

import numpy as np

from askwise.beliefs.contract import Answers, Belief
from askwise.interview.drawing import draw, probabilities
from askwise.interview.restraints import FREE, Restraints
from askwise.numerics.arrays import Bools, Floats, Ints
from askwise.policies.contract import Policy

_ALIKE = 0.05  # the mean squared gap between the scores of near-duplicates, as a share of their variance


class Questions(NamedTuple):
    """One question for each person of a batch."""

    slot: Ints  # its place in the person's row of candidates
    item: Ints
    probability: Floats  # that it had of being asked; 0 for a person with nothing left to be asked


class Sitting(NamedTuple):
    """A batch of people, part of the way through their interviews."""

    belief: Belief
    candidates: Ints | None  # (people, slots): the items that each could be asked. None is the whole bank
    allowed: Bools  # (people, slots): those still open
    history: tuple[Answers, ...] = ()
    restraints: Restraints = FREE  # only for the whole bank
    alike: Bools | None = None  # the slots that are near-duplicates of a question that awaits its answer

    def ask(self, policy: Policy, rng: np.random.Generator) -> Questions:
        scores, luck, rules = self._scores(policy), rng.random(len(self.allowed)), self.restraints
        if rules.simple:
            slot, chance = draw(scores, self._preferred(), policy, rules.among, luck)
        else:  # one by one, since each question counts against the next person's cap
            slot, chance = np.zeros(len(luck), np.intp), np.zeros(len(luck))
            for person, own in enumerate(np.split(scores, len(luck))):
                one = slice(person, person + 1)
                with rules.turn:
                    allowed = self._open(person, own, policy)[None]
                    slot[one], chance[one] = draw(own, allowed, policy, rules.among, luck[one])
                    rules.record(slot[one][chance[one] > 0])
        item = slot if self.candidates is None else self.candidates[np.arange(len(slot)), slot]
        return Questions(slot, item, chance)

    def probabilities(self, policy: Policy) -> Floats:
        """That each slot has of being asked next."""
        scores, allowed = self._scores(policy), self._preferred()
        if not self.restraints.simple:
            rows = enumerate(np.split(scores, len(allowed)))
            allowed = np.array([self._open(person, own, policy) for person, own in rows])
        return probabilities(scores, allowed, policy, self.restraints.among)

    @property
    def repeats(self) -> bool:
        """Rules on content and exposure count each item once."""
        return self.belief.learns and self.restraints.simple

    def answer(self, answers: Answers) -> Sitting:
        allowed, history = (
            self.allowed if self.repeats else self._without(answers.item),
            (*self.history, answers),
        )
        return Sitting(self.belief.update(answers), self.candidates, allowed, history, self.restraints)

    def awaiting(self, items: Ints) -> Sitting:
        """For choosing the next question of a batch, before these are answered."""
        alike, history = self.alike, (*self.history, Answers(items, np.full(len(items), np.nan)))
        if (places := self.belief.places) is not None:
            own, others = places[items][:, None], places[None if self.candidates is None else self.candidates]
            spread = sum(np.square(each[..., 1:]).sum(axis=2) for each in (own, others)) / 2
            near = np.square(own - others).sum(axis=2) < _ALIKE * spread
            alike = near if alike is None else near | alike
        belief = self.belief.anticipate(items)
        return self._replace(belief=belief, allowed=self._without(items), history=history, alike=alike)

    def asked(self, person: int) -> Ints:
        return np.array([answers.item[person] for answers in self.history], np.intp)

    def _scores(self, policy: Policy) -> Floats:
        belief, candidates = self.belief, self.candidates
        if policy.draws:
            belief = belief.draws(policy.draws)
            candidates = None if candidates is None else candidates.repeat(policy.draws, axis=0)
        return policy.score(belief.forecast(candidates), self.history)

    def _preferred(self) -> Bools:
        if self.alike is None:
            return self.allowed
        unlike = self.allowed & ~self.alike
        return np.where(unlike.any(axis=1, keepdims=True), unlike, self.allowed)

    def _open(self, person: int, scores: Floats, policy: Policy) -> Bools:
        def contenders(allowed: Bools) -> Bools:
            return probabilities(scores, allowed[None], policy, self.restraints.among)[0] > 0

        alike = None if self.alike is None else self.alike[person]
        return self.restraints.restrict(self.asked(person), self.allowed[person], alike, contenders)

    def _without(self, items: Ints) -> Bools:
        if self.candidates is not None:
            return self.allowed & (self.candidates != items[:, None])
        allowed = self.allowed.copy()
        allowed[np.arange(len(items)), items] = False
        return allowed

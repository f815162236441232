"""Score, restrict, draw, answer, update. Live interviews and their evaluation both run this."""

from typing import NamedTuple

import numpy as np

from askwise.beliefs.contract import Answers, Belief
from askwise.numerics.arrays import Bools, Floats, Ints
from askwise.policies.contract import Policy


class Questions(NamedTuple):
    """One question for each person of a batch."""

    slot: Ints  # its place in the person's row of candidates
    item: Ints
    probability: Floats  # that it had of being asked; 0 for a person with nothing left to be asked


class Sitting(NamedTuple):
    """A batch of people, part of the way through their interviews."""

    belief: Belief
    candidates: Ints  # (people, slots): the items that each person could be asked
    allowed: Bools  # (people, slots): those still open
    history: tuple[Answers, ...] = ()

    def contenders(self, policy: Policy) -> Bools:
        """The allowed items with the best score. Each is as likely to be asked as the others."""
        scores = np.where(
            self.allowed, policy.score(self.belief.forecast(self.candidates), self.history), -np.inf
        )
        return (scores == scores.max(axis=1, keepdims=True)) & self.allowed

    def ask(self, policy: Policy, rng: np.random.Generator) -> Questions:
        people, slots = np.nonzero(self.contenders(policy))
        counts = np.bincount(people, minlength=len(self.belief))
        drawn = np.cumsum(counts) - counts + (rng.random(len(counts)) * counts).astype(int)
        slot = np.append(slots, 0)[drawn]
        return Questions(
            slot, self.candidates[np.arange(len(slot)), slot], (counts > 0) / np.maximum(counts, 1)
        )

    def answer(self, answers: Answers) -> "Sitting":
        allowed = self.allowed & (self.candidates != answers.item[:, None])
        return Sitting(self.belief.update(answers), self.candidates, allowed, (*self.history, answers))

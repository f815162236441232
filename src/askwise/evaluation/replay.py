"""Interviews replayed on recorded answers, and scored on other answers of the same people."""

from typing import NamedTuple

import numpy as np

from askwise.beliefs.contract import Answers, Belief
from askwise.data.values import Task
from askwise.evaluation.metrics import losses
from askwise.interview.step import Questions, Sitting
from askwise.numerics.arrays import Bools, Floats, Ints
from askwise.policies.contract import Policy


class Sheet(NamedTuple):
    """Recorded answers, one row per person, padded to the longest."""

    items: Ints
    responses: Floats
    real: Bools  # False in the padding

    @classmethod
    def of(cls, items: Ints, responses: Floats, starts: Ints, counts: Ints) -> Sheet:
        """Person k has the `counts[k]` answers from `starts[k]` on."""
        slots = np.arange(counts.max())
        real = slots < counts[:, None]
        rows = np.where(real, starts[:, None] + slots, 0)
        return cls(items[rows], responses[rows], real)

    def over_bank(self, size: int, banned: Sheet) -> Sheet:
        """With every item that is not banned, and no response to those that the person did not answer."""
        responses, real = np.full((len(self.items), size), np.nan), np.ones((len(self.items), size), bool)
        responses[self.real.nonzero()[0], self.items[self.real]] = self.responses[self.real]
        real[banned.real.nonzero()[0], banned.items[banned.real]] = False
        return Sheet(np.tile(np.arange(size, dtype=np.int32), (len(real), 1)), responses, real)


class Trace(NamedTuple):
    loss: Floats  # (people, questions + 1): the mean on held-out items, before any question and after each
    responses: Floats  # (people, questions): NaN for a skip, and once a person has nothing left to be asked


def replay(
    belief: Belief,
    policy: Policy,
    task: Task,
    askable: Sheet,
    held_out: Sheet,
    questions: int,
    rng: np.random.Generator,
    batch: int = 1,
) -> Trace:
    """Questions are chosen `batch` at a time, before any of them is answered."""
    people = np.arange(len(belief))
    weights = held_out.real / held_out.real.sum(axis=1, keepdims=True)
    trace = Trace(np.empty((len(people), questions + 1)), np.full((len(people), questions), np.nan))
    sitting, waiting = Sitting(belief, askable.items, askable.real), list[Questions]()
    for step in range(questions + 1):
        expected = sitting.belief.forecast(held_out.items).expected
        trace.loss[:, step] = (weights * losses(task, held_out.responses, expected)).sum(axis=1)
        if step == questions or not sitting.allowed.any():
            trace.loss[:, step + 1 :] = trace.loss[:, [step]]
            break
        if not waiting:
            waiting, ahead = [sitting.ask(policy, rng)], sitting
            while len(waiting) < min(batch, questions - step):
                waiting.append((ahead := ahead.awaiting(waiting[-1].item)).ask(policy, rng))
        asked = waiting.pop(0)
        trace.responses[:, step] = np.where(
            asked.probability > 0, askable.responses[people, asked.slot], np.nan
        )
        sitting = sitting.answer(Answers(asked.item, trace.responses[:, step]))
    return trace

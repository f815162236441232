"""From scores to questions, with their exact probabilities.

Each row of scores shares its say evenly among its contenders: the best `among` allowed items, and any
that tie with the last of those. A person has one row, or one for each draw from their belief.
"""

import numpy as np

from askwise.numerics.arrays import Bools, Floats, Ints
from askwise.numerics.jit import jit
from askwise.policies.contract import Policy


def draw(scores: Floats, allowed: Bools, policy: Policy, among: int, luck: Floats) -> tuple[Ints, Floats]:
    """Each person's slot and its probability, from a uniform number each. That is 0 if nothing is allowed."""
    if policy.soft or policy.explore:
        running = (shares := probabilities(scores, allowed, policy, among)).cumsum(axis=1)
        slots = (running > luck[:, None] * running[:, -1:]).argmax(axis=1)
        return slots, shares[np.arange(len(slots)), slots]
    slots = np.zeros(len(luck), np.intp)
    chances = np.zeros(len(luck))
    _draw(scores, allowed, among, luck, slots, chances, np.zeros((1, allowed.shape[1])))
    return slots, chances


def probabilities(scores: Floats, allowed: Bools, policy: Policy, among: int) -> Floats:
    """Of every slot."""
    out, unused = np.zeros(allowed.shape), np.zeros(len(allowed))
    if policy.soft:
        np.exp(
            scores - scores.max(axis=1, keepdims=True, where=allowed, initial=-np.inf), out=out, where=allowed
        )
        out /= out.sum(axis=1, keepdims=True).clip(min=1)
    else:
        _draw(scores, allowed, among, unused + 2, unused.astype(np.intp), unused, out)
    if policy.explore:
        out += policy.explore * (allowed / allowed.sum(axis=1, keepdims=True).clip(min=1) - out)
    return out


@jit
def _draw(
    scores: Floats, allowed: Bools, among: int, luck: Floats, slots: Ints, chances: Floats, out: Floats
) -> None:
    """With a `luck` above 1, a person's probabilities stay in `out`. Otherwise one row of it is reused."""
    rows, width = len(scores) // len(allowed), allowed.shape[1]
    best, passed, touched = (
        np.empty(min(among, width), scores.dtype),
        np.empty(width, np.int32),
        np.empty(width, np.int32),
    )
    for person in range(len(allowed)):
        own, mass, used = allowed[person], out[min(person, len(out) - 1)], 0
        for row in scores[person * rows : (person + 1) * rows]:
            best[:] = -np.inf
            least, count = best[0], 0
            for slot in range(width):
                if row[slot] >= least and own[slot]:
                    passed[count], at = slot, 0
                    count += 1
                    while at + 1 < len(best) and best[at + 1] < row[slot]:
                        best[at] = best[at + 1]
                        at += 1
                    best[at] = row[slot]
                    least = best[0]
            ties = 0
            for slot in passed[:count]:
                passed[ties] = slot
                ties += row[slot] >= least
            for slot in passed[:ties]:
                if not mass[slot]:
                    touched[used] = slot
                    used += 1
                mass[slot] += 1 / (ties * rows)
        left = luck[person]
        for slot in touched[: used * (left <= 1)]:
            if left >= 0:
                slots[person], chances[person] = slot, min(mass[slot], 1)
            left -= mass[slot]
            mass[slot] = 0

"""Content rules as bounds on sets of items, and the items that still let a test meet them all.

A greedy pass usually shows that a test can be finished. Where it fails, an integer program decides.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
lazy from scipy.optimize import Bounds, LinearConstraint, milp
lazy from scipy.sparse import csr_array

from askwise.errors import InputError
from askwise.numerics.arrays import Bools, Ints
from askwise.numerics.jit import inlined, jit
from askwise.numerics.matrix import Matrix

_DEAD, _SAFE, _UNSURE = range(3)
_SECONDS = 20  # for one integer program


class Bound(NamedTuple):
    """A test has from `least` to `most` of these items."""

    rule: str  # what messages call the rule that it comes from
    items: Ints
    least: int
    most: int
    family: str  # bounds of one family share no item


class _Sets(NamedTuple):
    """For compiled code. The last set is the whole bank."""

    item_starts: Ints  # the sets of each item
    item_sets: Ints
    set_starts: Ints  # the items of each set
    set_items: Ints
    least: Ints
    most: Ints
    family: Ints


class Blueprint:
    def __init__(self, bounds: Sequence[Bound], size: int, length: int | None) -> None:
        whole = Bound(
            f"{length} questions", np.arange(size), length or 0, size if length is None else length, ""
        )
        self.bounds = [
            *sorted(bounds, key=lambda bound: len(bound.items)),
            whole,
        ]  # the tightest are met first
        _, items, least, most, names = zip(*self.bounds, strict=True)
        index = np.concatenate(items)
        self._members = Matrix.of(np.array([*map(len, items)]), index, np.ones(len(index)), size)
        self._memberships = self._members.transposed()
        families = np.unique(
            [name if low else "" for name, low in zip(names, least, strict=True)], return_inverse=True
        )
        self._sets = _Sets(
            *self._memberships.entries[:2],
            *self._members.entries[:2],
            np.array(least),
            np.array(most),
            families[1],
        )

    def check(self, allowed: Bools) -> None:
        """Refuse rules that no test can meet, and name as few of them as conflict."""
        nothing = np.zeros(0, np.intp)
        if (self._judge(nothing, allowed, allowed, 1) == _SAFE).any():
            return
        rules = np.array([bound.rule for bound in self.bounds])
        kept = np.ones(len(rules), bool)
        if self._solve(nothing, allowed, allowed, kept) is not None:
            return
        for rule in dict.fromkeys(rules):
            if self._solve(nothing, allowed, allowed, fewer := kept & (rules != rule)) is None:
                kept = fewer
        raise InputError(
            f"The {allowed.sum():,} items that may be asked cannot meet this: "
            f"{', and '.join(dict.fromkeys(rules[kept]))}. Loosen a rule, or add items."
        )

    def met(self, asked: Ints) -> bool:
        return bool((self._counts(asked) >= self._sets.least)[:-1].all())

    def restrict(self, asked: Ints, allowed: Bools, contenders: Callable[[Bools], Bools]) -> Bools:
        """Leave out dead ends, or at least all that are among the `contenders` of what is left."""
        allowed = self._judge(asked, allowed, allowed, 0) != _DEAD
        wanted = contenders(allowed)
        if (self._judge(asked, allowed, wanted, len(allowed))[wanted] == _SAFE).all():
            return allowed
        verdicts = self._judge(asked, allowed, allowed, len(allowed))
        while (unsure := verdicts == _UNSURE).any() and (
            test := self._solve(asked, allowed, unsure)
        ) is not None:
            verdicts[test] = _SAFE
        return verdicts == _SAFE

    def _counts(self, asked: Ints) -> Ints:
        return np.bincount(self._memberships[asked].index, minlength=len(self.bounds))

    def _judge(self, asked: Ints, allowed: Bools, wanted: Bools, tries: int) -> Ints:
        verdicts = np.zeros(len(allowed), np.int8)
        _judge(self._sets, asked, allowed.copy(), wanted, tries, verdicts)
        return verdicts

    def _solve(self, asked: Ints, allowed: Bools, wanted: Bools, kept: Bools | None = None) -> Bools | None:
        """The rest of a test that meets the `kept` bounds and has some wanted item, if there is one."""
        rows, counts = slice(None) if kept is None else kept, self._counts(asked)
        members = csr_array(self._members.entries[::-1], self._members.shape)
        least, most = self._sets.least - counts, np.maximum(self._sets.most - counts, 0)
        result = milp(
            -1.0 * wanted,
            integrality=1,
            bounds=Bounds(0, allowed),
            constraints=[
                LinearConstraint(members[rows], least[rows], most[rows]),
                LinearConstraint(wanted, 1),
            ],
            options={"time_limit": _SECONDS, "mip_rel_gap": 1},
        )
        if result.x is None and result.status != 2:
            raise InputError(f"These rules are too tangled to check within {_SECONDS} seconds. Loosen some.")
        return None if result.x is None else result.x > 0.5


@inlined
def _count(sets: _Sets, item: int, change: int, counts: Ints, needs: Ints) -> None:
    for s in sets.item_sets[sets.item_starts[item] : sets.item_starts[item + 1]]:
        needs[sets.family[s]] -= change * (counts[s] + min(change, 0) < sets.least[s])
        counts[s] += change


@inlined
def _fits(sets: _Sets, item: int, counts: Ints, needs: Ints) -> bool:
    """It overfills no set, and serves every family that needs all the questions that are left."""
    left, short = sets.most[-1] - counts[-1], 0
    for need in needs:
        short += need >= left
    for s in sets.item_sets[sets.item_starts[item] : sets.item_starts[item + 1]]:
        short += len(needs) + 1 if counts[s] >= sets.most[s] else 0
        short -= counts[s] < sets.least[s] and needs[sets.family[s]] == left
    return short <= 0


@jit
def _judge(sets: _Sets, asked: Ints, allowed: Bools, wanted: Bools, tries: int, verdicts: Ints) -> None:
    """Each wanted item that fits is unsure, or safe once a test with it is found. Only `tries` are tried."""
    counts, needs = np.zeros(len(sets.least), np.int64), np.zeros(sets.family.max() + 1, np.int64)
    needy, test = np.flatnonzero(sets.least), np.empty(len(allowed), np.int64)
    for s in needy:
        needs[sets.family[s]] += sets.least[s]
    for item in asked:
        _count(sets, item, 1, counts, needs)
    for first in range(len(allowed)):
        if not wanted[first] or verdicts[first] or not _fits(sets, first, counts, needs):
            continue
        verdicts[first] = _UNSURE
        if (tries := tries - 1) < 0:
            continue
        test[0], size, allowed[first] = first, 1, False
        _count(sets, first, 1, counts, needs)
        for s in needy:
            for item in sets.set_items[sets.set_starts[s] : sets.set_starts[s + 1]]:
                if counts[s] >= sets.least[s]:
                    break
                if allowed[item] and _fits(sets, item, counts, needs):
                    test[size], size, allowed[item] = item, size + 1, False
                    _count(sets, item, 1, counts, needs)
        finished = not needs.any()
        for item in test[:size]:
            allowed[item] = True
            _count(sets, item, -1, counts, needs)
            if finished:
                verdicts[item] = _SAFE

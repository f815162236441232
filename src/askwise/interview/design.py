"""A test as it is set up, before anyone takes it."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from askwise.beliefs.contract import Belief
from askwise.data.ids import Vocabulary
from askwise.errors import InputError, quoted
from askwise.interview.restraints import FREE, Restraints
from askwise.interview.rules import Rules
from askwise.interview.step import Sitting
from askwise.interview.stopping import Stopping
from askwise.models.contract import Model
from askwise.numerics.arrays import Bools, Ints
from askwise.policies.catalogue import DEFAULT, make_policy
from askwise.policies.contract import Policy, Score


class Design(NamedTuple):
    newcomer: Belief
    allowed: Bools  # of the whole bank
    policy: Policy
    stopping: Stopping
    restraints: Restraints

    @classmethod
    def of(
        cls,
        model: Model,
        policy: str | Score | None,
        items: Iterable[object] | None,
        rules: Rules | None,
        stopping: Stopping,
    ) -> Design:
        """Refuses what cannot work."""
        chosen = make_policy(policy or DEFAULT["learning" if model.traces else model.task])
        newcomer, stopping = model.start(), stopping.checked()
        stopping.check_against(newcomer)
        chosen.check(newcomer)
        allowed = np.zeros(len(model.items), bool)
        allowed[model.askable if items is None else find_items(model.items, items)] = True
        if not allowed.any():
            fix = (
                "All are flagged: name some with `items`"
                if items is None
                else "Leave out `items` for the whole bank"
            )
            raise InputError(f"An interview needs at least one item. {fix}.")
        if not isinstance(rules, Rules | None):
            raise InputError(f"rules must be an askwise.Rules, not {type(rules).__name__}.")
        restraints = rules.apply(model.items, allowed, stopping.questions) if rules else FREE
        return cls(newcomer, allowed, chosen, stopping, restraints)

    def begin(self, people: int) -> Sitting:
        if exposure := self.restraints.exposure:
            with self.restraints.turn:
                exposure.people += people
        belief = self.newcomer.select(np.zeros(people, int))
        return Sitting(belief, None, np.tile(self.allowed, (people, 1)), (), self.restraints)


def find_items(bank: Vocabulary, items: Iterable[object]) -> Ints:
    items = [items] if isinstance(items, str) else list(items)
    codes = bank.find(items)
    if -1 in codes.tolist():
        unknown = [items[k] for k in np.flatnonzero(codes < 0)]
        raise InputError(
            f"The model has no item called {quoted(unknown)}. Its items are like {bank.examples()}."
        )
    return codes

"""A belief about people who learn, as the states of a tracer."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from askwise.beliefs.candidates import Candidates
from askwise.beliefs.contract import Answers, Estimate, Imagined
from askwise.errors import InputError
from askwise.numerics.arrays import Bools, Floats, Ints
from askwise.tracing.contract import Outlook, Tracer, mean_over
from askwise.tracing.curriculum import Curriculum

_ALWAYS = frozenset({"expected", "chance", "familiarity", "curriculum", "mastery", "gain"})
_UNCERTAIN = frozenset({"variance", "information", "error_reduction", "fisher", "fisher_trace"})
_SURE = 1e-6
_CELLS = 1 << 22  # of the states that look ahead at once


@dataclass(frozen=True)
class TracingBelief:
    tracer: Tracer
    curriculum: Curriculum
    states: Floats
    now: float = np.nan  # the time of the next attempt, if it is known
    measure = "expected score"
    learns = True
    places = None

    @property
    def offers(self) -> frozenset[str]:
        return _ALWAYS | _UNCERTAIN if self.tracer.uncertain else _ALWAYS

    def __len__(self) -> int:
        return len(self.states)

    def at(self, time: float) -> Self:
        return replace(self, now=time)

    def forecast(self, items: Ints | None = None) -> TracingForecast:
        return TracingForecast(self, items)

    def estimate(self) -> Estimate:
        """The mean chance on the bank. Items of one skill err together, and all share the general doubt."""
        items = self.curriculum.scored
        chance, specific, general, _ = self.forecast(np.tile(items, (len(self), 1))).outlook
        slope = chance * (1 - chance) / len(items)
        by_skill = np.zeros((self.curriculum.size, len(self)))
        np.add.at(by_skill, self.curriculum.skills[items, 0], (slope * np.sqrt(specific)).T)
        variance = (by_skill**2).sum(axis=0) + (slope * np.sqrt(general)).sum(axis=1) ** 2
        return Estimate(chance.mean(axis=1), np.sqrt(variance))

    def mastery(self, skills: Ints | None = None) -> Estimate:
        """Of a row of skills each, or of all: the probability of knowing, or the chance on a usual item."""
        skills = np.tile(np.arange(self.curriculum.size), (len(self), 1)) if skills is None else skills
        if (known := self.tracer.knowledge(self.states)) is not None:
            known = np.take_along_axis(known, skills, axis=1)
            return Estimate(known, np.sqrt(known * (1 - known)))
        chance, specific, general, _ = self.tracer.run(
            self.curriculum.usual(skills, time=self.now), self.states
        )
        error = chance * (1 - chance) * np.sqrt(specific + general)
        return Estimate(chance.reshape(skills.shape), error.reshape(skills.shape))

    def gains(self) -> Floats:
        """How far one more attempt at a usual item is expected to raise each skill's mastery."""
        size, total = self.curriculum.size, np.zeros(len(self) * self.curriculum.size)
        step = _CELLS // self.states.shape[1] + 1
        for pairs in np.split(np.arange(len(total)), np.arange(step, len(total), step)):
            skill = pairs[:, None] % size
            for response in 0, 1:
                ahead = self.select(pairs // size)
                chance = self.tracer.run(
                    self.curriculum.usual(skill, response, self.now), ahead.states
                ).chance
                total[pairs] += (chance if response else 1 - chance) * ahead.at(np.nan).mastery(skill).value[
                    :, 0
                ]
        return total.reshape(-1, size) - self.mastery().value

    def update(self, answers: Answers) -> Self:
        states = self.states.copy()
        self.tracer.run(self.curriculum.attempts(answers.item[:, None], answers.response, self.now), states)
        return replace(self, states=states, now=np.nan)

    def anticipate(self, items: Ints) -> Self:
        """A state cannot be half moved, so a batch only avoids repeats."""
        return self

    def draws(self, count: int) -> Self:
        raise InputError("A tracer's belief gives no draws, which this policy needs. Choose another.")

    def imagine(self, rng: np.random.Generator) -> Imagined:
        """They answer as the tracer expects, and their knowledge is what it then believes."""
        belief = self

        def respond(items: Ints, asked: Bools) -> Floats:
            nonlocal belief
            right = rng.random(len(items)) < belief.forecast(items[:, None]).chance[:, 0]
            belief = belief.update(Answers(items, response := np.where(asked, right, np.nan)))
            return response

        return Imagined(lambda: belief.estimate().value, respond)

    def select(self, people: Ints) -> Self:
        return replace(self, states=self.states[people])

    def state(self) -> dict[str, Any]:
        return {"states": self.states.tolist(), "now": None if np.isnan(self.now) else self.now}

    def restore(self, state: dict[str, Any]) -> Self:
        states = np.array(state["states"], float)
        if states.shape[1:] != self.states.shape[1:]:
            raise InputError("This belief comes from another model. Load the one that it began with.")
        return replace(self, states=states, now=np.nan if state["now"] is None else float(state["now"]))


class TracingForecast(Candidates):
    """Candidates are attempts with no response, which the tracer predicts without moving."""

    def __init__(self, belief: TracingBelief, items: Ints | None) -> None:
        super().__init__(items, len(belief), belief.curriculum.familiarity, belief.offers)
        self._belief, self.curriculum, self.mastered_at = belief, belief.curriculum, belief.tracer.mastered_at

    @cached_property
    def outlook(self) -> Outlook:
        belief = self._belief
        chance, *variances = belief.tracer.run(
            self.curriculum.attempts(self.items, time=belief.now), belief.states
        )
        return Outlook(
            *(values.reshape(self.items.shape) for values in (chance.clip(_SURE, 1 - _SURE), *variances))
        )

    @property
    def chance(self) -> Floats:
        return self.outlook.chance

    expected = chance

    @cached_property
    def mastery(self) -> Floats:
        return self._belief.mastery().value

    @cached_property
    def gain(self) -> Floats:
        return self._belief.gains()

    @cached_property
    def variance(self) -> Floats:
        return self.outlook.specific + self.outlook.general

    @cached_property
    def fisher(self) -> Floats:
        return self.chance * (1 - self.chance) * self.variance

    @property
    def fisher_trace(self) -> Floats:
        return self.fisher

    @cached_property
    def information(self) -> Floats:
        return np.log1p(self.fisher) / 2

    @cached_property
    def error_reduction(self) -> Floats:
        """The general ability bears on the whole bank, and a skill on its share."""
        chance, specific, general, _ = self.outlook
        share = self.each(mean_over(self.curriculum.skills, self.curriculum.shares))
        return (
            chance
            * (1 - chance)
            * (general**2 + share * specific * (specific + 2 * general))
            / (1 + self.fisher)
        )

    def divergence(self, radius: Floats) -> Floats:
        raise InputError("A tracer's belief gives no divergence.")

"""Simulated people who learn, by rules that no tracer shares."""

from dataclasses import KW_ONLY, dataclass
from functools import cached_property

import numpy as np
import polars as pl

from askwise.beliefs.contract import Imagined
from askwise.data.ids import Vocabulary
from askwise.errors import InputError, check_whole
from askwise.models.tracing.base import Tracing
from askwise.models.tracing.course import keys_of
from askwise.numerics.arrays import Bools, Floats, Ints
from askwise.numerics.logistic import logit, sigmoid
from askwise.tracing.contract import mean_over
from askwise.tracing.curriculum import Curriculum

_CEILING = 4.0  # that practice approaches
_PACE = 0.12  # the share of the way there that an attempt goes, at even odds and with known prerequisites


@dataclass(frozen=True)
class Learners:
    """Each has a level in each skill, and gets an item right with the chance σ(level − difficulty).

    An attempt raises its skills, most at even odds and hardly at all while a prerequisite is weak. All
    the other skills slip back toward where they began.

    Parameters
    ----------
    model
        A fitted tracer, whose items, skills and prerequisites they then study. By default the course is made
        up: `skills` skills of `items` items each, where each skill needs the one two before it.
    speeds
        The standard deviation of the logarithm of a person's speed.
    forgetting
        The share of what was learned that is lost at each attempt on another skill.
    """

    model: Tracing | None = None
    _: KW_ONLY
    skills: int = 8
    items: int = 10
    speeds: float = 0.4
    forgetting: float = 0.002
    seed: int = 0

    @cached_property
    def _course(self) -> tuple[Vocabulary, Vocabulary, Curriculum, Floats]:
        """The items, the skills, and the logit of a newcomer's chance on each item."""
        if not (0 <= self.forgetting < 1 and 0 <= self.speeds < 5):
            raise InputError("Learners need a forgetting from 0 to 1, and a spread of speeds from 0 to 5.")
        if self.model is not None:
            if not isinstance(self.model, Tracing):
                raise InputError("Learners study the course of a tracer. Fit one with --model ktm.")
            belief = self.model.start()
            return self.model.items, self.model.skills, belief.curriculum, logit(belief.forecast().chance[0])
        check_whole("The number of skills", self.skills, 1, 1000)
        check_whole("The number of items", self.items, 1, 1000)
        skill = np.repeat(np.arange(self.skills, dtype=np.int32), self.items)
        items, ones = Vocabulary.numbered(len(skill), "q"), np.ones(len(skill))
        needs = np.column_stack([later := np.arange(2, self.skills), later - 2])
        curriculum = Curriculum(self.skills, skill[:, None], keys_of(items), ones, ones, needs)
        easiness = np.random.default_rng(self.seed).normal(-0.4 * (skill // 2), 0.5)
        return items, Vocabulary.numbered(self.skills, "s"), curriculum, easiness

    @property
    def bank(self) -> Vocabulary:
        return self._course[0]

    @property
    def prerequisites(self) -> pl.DataFrame:
        """As a tracer takes them."""
        _, skills, curriculum, _ = self._course
        return pl.DataFrame(
            np.array(skills.names)[curriculum.prerequisites],
            {"skill": str, "prerequisite": str},
            orient="row",
        )

    def imagine(self, people: int, rng: np.random.Generator) -> Imagined:
        """Their value is their mean chance on the bank."""
        *_, curriculum, easiness = self._course
        first = rng.normal(0, 0.5, (people, 1)) + rng.normal(0, 0.7, (people, curriculum.size))
        level, speed, everyone = first.copy(), rng.lognormal(0, self.speeds, people), np.arange(people)

        def respond(items: Ints, asked: Bools) -> Floats:
            skills = curriculum.skills[items]
            needed = np.zeros((people, curriculum.size + 1), bool)
            needed[everyone[:, None], skills] = True
            needed = needed[:, :-1]
            chance = sigmoid(np.mean(level, axis=1, where=needed) + easiness[items])
            ready = sigmoid(3 * (curriculum.least_needed(level) - 1))
            pace = np.minimum(_PACE * (speed * 4 * chance * (1 - chance))[:, None] * ready, 1)
            change = np.where(
                needed, pace * (_CEILING - level).clip(min=0), self.forgetting * (first - level)
            )
            level[asked] += change[asked]
            return np.where(asked, rng.random(people) < chance, np.nan)

        def value() -> Floats:
            return sigmoid(
                mean_over(curriculum.skills[curriculum.scored], level) + easiness[curriculum.scored]
            ).mean(axis=1)

        return Imagined(value, respond)

    def practise(self, people: int = 500, questions: int = 80, seed: int = 0) -> pl.DataFrame:
        """A log to fit a tracer on. Each person gets runs of about four items of a skill, drawn at random."""
        check_whole("The number of people", people, 1, 1_000_000)
        check_whole("The number of questions", questions, 1, 1000)
        (items, skills, curriculum, _), rng = self._course, np.random.default_rng(seed)
        learners, order = self.imagine(people, rng), curriculum.skills[:, 0].argsort(kind="stable")
        homes, steps = curriculum.skills[order, 0], []
        home = rng.choice(homes, people)
        for _ in range(questions):
            home = np.where(rng.random(people) < 0.25, rng.choice(homes, people), home)
            item = order[rng.integers(homes.searchsorted(home), homes.searchsorted(home, "right"))]
            steps.append([item, learners.respond(item, np.ones(people, bool))])
        item, response = np.array(steps, int).transpose(1, 2, 0).reshape(2, -1)
        labels = pl.Series(curriculum.labels(skills.names))
        person = pl.Series(Vocabulary.numbered(people, "p").names).gather(
            np.repeat(np.arange(people), questions)
        )
        return pl.DataFrame(
            {
                "person": person,
                "item": pl.Series(items.names).gather(item),
                "skill": labels.gather(item),
                "correct": response,
            }
        )

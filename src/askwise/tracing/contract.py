"""What a tracer is: a state for each person, which their attempts move."""

from typing import ClassVar, NamedTuple, Protocol

import numpy as np

from askwise.numerics.arrays import Floats, Ints, totals_by
from askwise.numerics.logistic import logit
from askwise.numerics.threads import split

_CELLS, _ATTEMPT = 1 << 21, 100  # of states in one piece of work, and what an attempt costs in those
_SHRINK = 6  # answers at its skills' success rate that join an item's own


class Attempts(NamedTuple):
    """Person k made those from starts[k] up to starts[k + 1], in order."""

    starts: Ints
    item: Ints  # int32; −1 for one that training lacks
    key: Floats  # tells items apart, new ones too; 0 for no item in particular
    skills: Ints  # int32 (attempts, most), padded with −1. All that training lacks share the last code
    response: Floats  # NaN is predicted, and moves nothing
    time: Floats  # in seconds, or NaN

    @property
    def person(self) -> Ints:
        return np.repeat(np.arange(len(self.starts) - 1), np.diff(self.starts))

    def pieces(self, cells: int) -> list[slice]:
        """Of the people, who each hold that many cells of state."""
        return split(_ATTEMPT * np.diff(self.starts) + cells, _CELLS)

    def of_people(self, people: slice) -> Attempts:
        starts = self.starts[people.start : people.stop + 1]
        return self.take(slice(starts[0], starts[-1]))._replace(starts=starts - starts[0])

    def take(self, rows: slice | Ints) -> Attempts:
        """The starts stay as they are."""
        return Attempts._make([self.starts, *(values[rows] for values in self[1:])])


class Outlook(NamedTuple):
    """Before each attempt. The variances are those of the logit of its chance."""

    chance: Floats
    specific: Floats  # from doubt about the person's command of these skills
    general: Floats  # from doubt about the person as a whole
    parameters: Floats  # from doubt about the model


class Tracer(Protocol):
    uncertain: ClassVar[bool]  # whether its variances mean anything
    mastered_at: ClassVar[float]

    def start(self, people: int) -> Floats:
        """A row for each newcomer."""

    def run(self, attempts: Attempts, states: Floats) -> Outlook:
        """Predict each attempt and then learn from it, in place. Files and live interviews both run this."""

    def knowledge(self, states: Floats) -> Floats | None:
        """The probability that each skill is known, for a tracer that has such a thing."""

    def arrays(self) -> dict[str, Floats]: ...


def mean_over(skills: Ints, values: Floats) -> Floats:
    """For each row of skills, the mean of their values along the last axis."""
    return np.where(skills >= 0, values[..., skills], 0).sum(axis=-1) / (skills >= 0).sum(axis=-1)


class Easiness(NamedTuple):
    """The logit of a success rate, for each item and for each skill."""

    items: Floats
    skills: Floats

    @classmethod
    def learn(cls, attempts: Attempts, items: int, skills: int) -> tuple[Easiness, Floats]:
        """Also each attempt's own, from the other answers to its item."""
        rows, places = np.nonzero(attempts.skills >= 0)
        skill, usual = (
            attempts.skills[rows, places],
            (attempts.response.sum() + 0.5) / (len(attempts.item) + 1),
        )
        rates = totals_by(skill, attempts.response[rows], skills + 1) + _SHRINK * usual
        rates /= totals_by(skill, None, skills + 1) + _SHRINK
        prior, item = mean_over(attempts.skills, rates), attempts.item.astype(np.intp)
        count, right = totals_by(item, None, items), totals_by(item, attempts.response, items)
        overall = (right + _SHRINK * totals_by(item, prior, items) / count) / (count + _SHRINK)
        others = (right[item] - attempts.response + _SHRINK * prior) / (count[item] - 1 + _SHRINK)
        return cls(logit(overall), logit(rates)), logit(others)

    def arrays(self) -> dict[str, Floats]:
        return {"item_easiness": self.items, "skill_easiness": self.skills}

    def of(self, attempts: Attempts) -> Floats:
        return np.where(
            attempts.item >= 0, self.items[attempts.item], mean_over(attempts.skills, self.skills)
        )

"""Made-up answers with a known cause."""

import numpy as np

from askwise.data.ids import Ids, Vocabulary
from askwise.data.responses import Responses
from askwise.numerics.logistic import sigmoid

_TOPICS = 3


def simulate_exam(people: int = 1000, items: int = 90, seed: int = 0) -> Responses:
    """Right/wrong answers to a whole exam on three topics.

    A person has a general ability and one for each topic. An item belongs to one topic, and has a
    difficulty and a discrimination: P(right) = σ(discrimination · (ability − difficulty)).

    >>> simulate_exam(people=100, items=12)
    <1,200 binary responses of 100 people to 12 items>
    """
    rng = np.random.default_rng(seed)
    ability = 0.8 * rng.standard_normal((people, 1)) + 0.6 * rng.standard_normal((people, _TOPICS))
    discrimination, difficulty = rng.lognormal(0.2, 0.4, items), rng.normal(-0.5, 1, items)
    chance = sigmoid(discrimination * (ability[:, np.arange(items) % _TOPICS] - difficulty))
    right = rng.random(chance.shape) < chance
    person, item = np.indices(right.shape, np.int32).reshape(2, -1)
    ids = Ids(person, Vocabulary.numbered(people, "p")), Ids(item, Vocabulary.numbered(items, "q"))
    return Responses(*ids, right.ravel().astype(float), "binary", None, "a simulated exam")

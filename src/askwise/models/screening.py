"""What the answers alone say against items, and against the design."""

import logging
from typing import NamedTuple

import numpy as np

from askwise.data.responses import Responses
from askwise.errors import quoted
from askwise.numerics.arrays import Floats, Ints
from askwise.numerics.jit import jit

NEVER_ANSWERED, REVERSED = "never answered", "reversed"
_ENOUGH = 10  # answers, all alike, that are no accident
_CLEAR = 2  # standard errors
# The usual correlation, and the share of cells filled, that can show a wrong key.
_COHERENT, _DENSE = 0.05, 0.5

_log = logging.getLogger(__name__)


class Screening(NamedTuple):
    flags: dict[str, str]
    counts: Floats  # of each item's answers
    correlation: Floats  # of each item with the rest of its people's answers


def screen(answers: Responses) -> Screening:
    (person, item), (people, items) = answers.pairs()
    totals = np.zeros((len(items), 7))
    _totals(person, item, np.require(answers.response, float, "W"), np.zeros((len(people), 2)), totals)
    count, total, paired, squares, rests, rest_squares, products = totals.T
    with np.errstate(invalid="ignore", divide="ignore"):
        correlation = products / np.sqrt(squares * (rest_squares - rests**2 / paired))
    correlation[~np.isfinite(correlation) | (paired < 3)] = np.nan
    # An adaptive test gives an easier item after a failure, which makes sound ones look contrary.
    known = correlation[~np.isnan(correlation)]
    usual = np.median(known) if len(known) and len(answers) >= _DENSE * len(people) * len(items) else 0
    contrary = (correlation * np.sqrt(paired) < -_CLEAR) & (correlation < -usual / 2) & (usual > _COHERENT)
    flags = {items.names[code]: REVERSED for code in np.flatnonzero(contrary)}
    for code in np.flatnonzero((squares < 1e-12) & (paired > 0) & (count >= min(_ENOUGH, len(people)))):
        mark = "right" if total[code] else "wrong"
        flags[items.names[code]] = f"always {mark}" if answers.task == "binary" else "always the same"
    return Screening(flags | dict.fromkeys(answers.unanswered, NEVER_ANSWERED), count.copy(), correlation)


def report_flags(origin: str, flags: dict[str, str]) -> None:
    for flag in dict.fromkeys(flags.values()):
        names = quoted(name for name, own in flags.items() if own == flag)
        _log.warning(f"{origin}: flagged as {flag}, and not asked unless named: {names}.")


def check_linked(answers: Responses, anchors: Ints | None = None) -> None:
    """Warn of groups of people who share no item. All `anchors` are on one scale already."""
    (person, item), (people, items) = answers.pairs()
    parents, last = np.arange(len(items), dtype=np.int32), np.full(len(people), -1, np.int32)
    if anchors is not None and len(anchors):
        parents[anchors] = anchors.min()
    _link(person, item, last, parents)
    sizes = np.bincount(parents[last])
    if len(groups := np.flatnonzero(sizes >= max(2, len(people) / 100))) > 1:
        _log.warning(
            f"{answers.origin}: {len(groups)} groups of people share no item, such as those who answered "
            f"{' and '.join(quoted([items.names[code]]) for code in groups[:2])}. Their scales are not "
            "linked: "
            "the groups are only assumed to be alike. Give them some items in common."
        )


@jit
def _totals(person: Ints, item: Ints, response: Floats, people: Floats, items: Floats) -> None:
    """A person's rest is the mean, over their other answers, of how far each is from its item's mean."""
    for row, j in enumerate(item):
        items[j, 0] += 1
        items[j, 1] += response[row]
    means = items[:, 1] / items[:, 0]
    for row, i in enumerate(person):
        people[i, 0] += 1
        people[i, 1] += response[row] - means[item[row]]
    for row, j in enumerate(item):
        i, gap = person[row], response[row] - means[j]
        items[j, 3] += gap * gap
        if people[i, 0] > 1:
            rest = (people[i, 1] - gap) / (people[i, 0] - 1)
            items[j, 2] += 1
            items[j, 4] += rest
            items[j, 5] += rest * rest
            items[j, 6] += rest * gap


@jit
def _link(person: Ints, item: Ints, last: Ints, parents: Ints) -> None:
    """Union and find, which leaves each item's parent at the first item of its group."""
    for row, i in enumerate(person):
        one, other = item[row], item[row] if last[i] < 0 else last[i]
        last[i] = item[row]
        while parents[one] != parents[other]:  # Rem's algorithm
            if parents[one] < parents[other]:
                one, other = other, one
            above, parents[one] = parents[one], parents[other]
            one = above
    for j in range(len(parents)):
        parents[j] = parents[parents[j]]

"""Features of a person's earlier attempts, from a state of fixed size.

The state has a ledger for each skill and one for all of them, a memory of items, and the present run.
Each ledger holds a Gaussian belief about an ability that drifts. An attempt's logit is its item's
easiness, plus the general ability, plus the mean ability at its skills.
"""

import numpy as np

from askwise.numerics.arrays import Floats
from askwise.numerics.jit import jit
from askwise.tracing.contract import Attempts

_KEEP = np.array([0.5, 0.8, 0.93, 0.985])  # of an average, at each attempt
_WINDOWS = np.array([600.0, 3600 * 6, 86400 * 7, 86400 * 30])  # seconds in which a count falls to 1/e
_GENERAL, _SPECIFIC = (0.5, 0.002), (0.3, 0.01)  # an ability's first variance, and what each attempt adds
_SLOTS = 256  # in the memory of items, where a new one displaces the old

# A ledger: counts, averages of outcomes and of surprises, the ability, then the time and counts by window.
_WINS, _FAILS, _OUTCOMES, _SURPRISES, _MEAN, _VARIANCE = 0, 1, 2, 6, 10, 11
_WHEN, _TRIES, _RIGHTS = 12, 13, 17
_PLAIN, _TIMED = 12, 21
# Before the ledgers: attempts on the last skill in a row, that skill, and the items.
_RUN, _LAST, _MEMORY = 0, 1, 2
_LEDGERS = _MEMORY + 3 * _SLOTS
OTHERS = 8  # features that come from no ledger


def new_states(people: int, skills: int, timed: bool) -> Floats:
    ledgers = np.zeros((skills + 2, _TIMED if timed else _PLAIN))
    ledgers[:, _VARIANCE], ledgers[-1, _VARIANCE] = _SPECIFIC[0], _GENERAL[0]
    return np.tile(np.r_[0, -1, np.zeros(3 * _SLOTS), ledgers.ravel()], (people, 1))


def feature_count(timed: bool) -> int:
    """Those of the attempt's own skills come first."""
    return 2 * (_TIMED if timed else _PLAIN) + OTHERS


def telling(count: int) -> list[int]:
    """Among that many features, those whose products are worth having."""
    overall = (count - OTHERS) // 2
    return [_WINS, _FAILS, _OUTCOMES, _MEAN, overall + _OUTCOMES, overall + _MEAN, -3]  # the last is the run


def features(attempts: Attempts, easiness: Floats, gap: float, states: Floats) -> tuple[Floats, Floats]:
    """A row for each attempt, and the variances of its two abilities. The states move in place.

    With a `gap`, times count, and an attempt that has none comes that long after the one before.
    """
    width = _TIMED if gap else _PLAIN
    out, variances = (
        np.zeros((len(easiness), feature_count(bool(gap))), np.float32),
        np.empty((2, len(easiness))),
    )
    _features(attempts, easiness, float(gap), width, states, out, variances)
    for first in 0, width:  # here, since NumPy's logarithm is vectorised
        for columns in slice(first, first + _OUTCOMES), slice(first + _WHEN, first + width):
            np.log1p(out[:, columns], out=out[:, columns])
    np.log1p(out[:, -3:], out=out[:, -3:])
    return out, variances


@jit
def _read(state: Floats, at: int, width: int, now: float, share: float, row: Floats, first: int) -> None:
    for k in range(_PLAIN):
        row[first + k] += share * state[at + k]
    if width == _TIMED and state[at + _WINS] + state[at + _FAILS]:
        since = max(now - state[at + _WHEN], 0)
        row[first + _WHEN] += share * since
        for k, window in enumerate(_WINDOWS):
            left = share * np.exp(-since / window)
            row[first + _TRIES + k] += left * state[at + _TRIES + k]
            row[first + _RIGHTS + k] += left * state[at + _RIGHTS + k]


@jit
def _write(
    state: Floats, at: int, width: int, now: float, y: float, evidence: tuple[float, float, float, float]
) -> None:
    surprise, slope, curvature, drift = evidence
    state[at + _WINS] += y
    state[at + _FAILS] += 1 - y
    for k, keep in enumerate(_KEEP):
        state[at + _OUTCOMES + k] = keep * state[at + _OUTCOMES + k] + (1 - keep) * (2 * y - 1)
        state[at + _SURPRISES + k] = keep * state[at + _SURPRISES + k] + (1 - keep) * surprise
    state[at + _MEAN] += state[at + _VARIANCE] * slope
    state[at + _VARIANCE] += drift - state[at + _VARIANCE] ** 2 * curvature
    if width == _TIMED:
        for k, window in enumerate(_WINDOWS):
            left = np.exp(-max(now - state[at + _WHEN], 0) / window)
            state[at + _TRIES + k] = left * state[at + _TRIES + k] + 1
            state[at + _RIGHTS + k] = left * state[at + _RIGHTS + k] + y
        state[at + _WHEN] = now


@jit
def _features(
    attempts: Attempts,
    easiness: Floats,
    gap: float,
    width: int,
    states: Floats,
    out: Floats,
    variances: Floats,
) -> None:
    starts, _, key, skills, response, time = attempts
    overall = states.shape[1] - width
    for person, state in enumerate(states):
        for t in range(starts[person], starts[person + 1]):
            row, count = out[t], 0
            while count < skills.shape[1] and skills[t, count] >= 0:
                count += 1
            now = state[overall + _WHEN] + gap if gap and np.isnan(time[t]) else time[t]
            for place in range(count):
                _read(state, _LEDGERS + skills[t, place] * width, width, now, 1 / count, row, 0)
            _read(state, overall, width, now, 1.0, row, width)
            variances[0, t], variances[1, t] = row[_VARIANCE] / count, row[width + _VARIANCE]

            slot = _MEMORY + 3 * (int(key[t]) % _SLOTS)
            # At no item in particular, it is what lasts of a skill that counts, and not the present run.
            run = state[_RUN] if skills[t, 0] == state[_LAST] and key[t] else 0.0
            known = 1.0 if key[t] > 0 and state[slot] == key[t] else 0.0
            wins, fails, y = known * state[slot + 1], known * state[slot + 2], response[t]
            if not run:
                row[-7], row[-6], row[-5], row[-4] = 1, row[width + _SURPRISES], row[_SURPRISES], row[_MEAN]
            row[-8], row[-3], row[-2], row[-1] = row[_WINS] + row[_FAILS] == 0, run, wins, fails
            if np.isnan(y):
                continue

            damping = 1 / np.sqrt(1 + np.pi / 8 * (variances[0, t] + variances[1, t]))  # MacKay's
            chance = 1 / (1 + np.exp(-damping * (easiness[t] + row[_MEAN] + row[width + _MEAN])))
            surprise = y - 1 / (1 + np.exp(-easiness[t]))
            slope, curvature = damping * (y - chance), damping**2 * chance * (1 - chance)
            for place in range(count):
                own = surprise, slope / count, curvature / count**2, _SPECIFIC[1]
                _write(state, _LEDGERS + skills[t, place] * width, width, now, y, own)
            _write(state, overall, width, now, y, (surprise, slope, curvature, _GENERAL[1]))
            state[_RUN], state[_LAST] = run + 1, skills[t, 0]
            if key[t]:
                state[slot], state[slot + 1], state[slot + 2] = key[t], wins + y, fails + 1 - y

"""Policies that go by what a person would learn. They choose a skill, and any of its items."""

from collections.abc import Iterator
from typing import cast

import numpy as np

from askwise.beliefs.contract import Forecast, History, Lessons
from askwise.errors import check_whole
from askwise.numerics.arrays import Floats, Ints
from askwise.policies.contract import Policy, chance_of, highest

_UNLOCK, _RETIRE = 0.6, 0.85  # success rates at which ZPDES opens what follows a skill, and leaves it
_WINDOW, _EXPLORE, _MEMORY = 3, 0.1, 0.5
_HOPE = 0.1  # the progress expected of a skill that is too new to show any


def ordered() -> Policy:
    """Through the bank from first to last, and round again."""

    def score(forecast: Forecast, history: History) -> Floats:
        last = history[-1].item[:, None] if history else -1
        return -1.0 * forecast.items - 2.0**31 * (forecast.items <= last)

    return Policy(score)


def gain() -> Policy:
    return highest("gain")


def mastery(threshold: str | None = None) -> Policy:
    """The first skill that is not mastered and whose prerequisites are; once all are, the weakest."""
    wanted = threshold and chance_of(threshold, "mastery")

    def score(forecast: Forecast, _: History) -> Floats:
        lessons = cast(Lessons, forecast)
        known, curriculum, enough = lessons.mastery, lessons.curriculum, wanted or lessons.mastered_at
        due = (known < enough) & (curriculum.least_needed(known) >= enough)
        return curriculum.by_item(
            np.where(due, 2.0 * curriculum.size - np.arange(curriculum.size), -known), forecast.items
        )

    return Policy(score, frozenset({"mastery"}))


def progress(window: str = str(_WINDOW), explore: str = str(_EXPLORE)) -> Policy:
    """ε-greedy on the success rate of a skill's last attempts, less that of as many before them."""
    check_whole("The window of progress", size := int(window), 1, 100)

    def score(forecast: Forecast, history: History) -> Floats:
        *_, (_, recent) = _course(cast(Lessons, forecast), history, size)
        return cast(Lessons, forecast).curriculum.by_item(_progress(recent), forecast.items)

    return Policy(score, frozenset({"curriculum"}), explore=chance_of(explore, "progress:3"))


def zpdes() -> Policy:
    """Draws among the open skills, in proportion to a running average of progress (Clement et al. 2015)."""

    def score(forecast: Forecast, history: History) -> Floats:
        curriculum = (lessons := cast(Lessons, forecast)).curriculum
        reward = np.full((len(forecast.items), curriculum.size), _HOPE)
        best = np.zeros_like(reward)  # the highest success rate so far: what was opened stays open
        for moved, recent in _course(lessons, history, _WINDOW):
            reward[moved] += (1 - _MEMORY) * (_progress(recent[moved]) - reward[moved])
            best[moved] = np.maximum(best[moved], np.nan_to_num(recent[moved][:, -_WINDOW:]).mean(axis=1))
        opened = curriculum.least_needed(best) > _UNLOCK
        active = opened & (np.nan_to_num(recent[..., -_WINDOW - 1 :]).mean(axis=2) < _RETIRE)
        weights = np.where(active, np.maximum(reward, 0) + _HOPE / 2, np.where(opened, 1e-6, 1e-12))
        return curriculum.by_item(np.log(weights / (curriculum.shares + 1e-9)), forecast.items)

    return Policy(score, frozenset({"curriculum"}), soft=True)


def _course(lessons: Lessons, history: History, window: int) -> Iterator[tuple[tuple[Ints, ...], Floats]]:
    """At the start and after each answer: the skills that it moved, and the last two windows on each."""
    recent = np.full((len(lessons.items), lessons.curriculum.size, 2 * window), np.nan)
    yield (np.zeros(0, int),) * 2, recent
    for item, response in history:
        skills = lessons.curriculum.skills[item]
        people, places = np.nonzero((skills >= 0) & ~np.isnan(response)[:, None])
        moved = people, skills[people, places]
        recent[moved] = np.column_stack([recent[moved][:, 1:], response[people]])
        yield moved, recent


def _progress(recent: Floats) -> Floats:
    earlier, later = np.split(recent, 2, axis=-1)
    return np.nan_to_num(later.mean(axis=-1) - earlier.mean(axis=-1), nan=_HOPE)

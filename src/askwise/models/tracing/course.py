"""The items and the skills that a tracer knows, by name."""

import logging
import zlib
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from askwise.data.ids import Vocabulary
from askwise.data.practice import Practice, Skills
from askwise.data.responses import Responses
from askwise.data.skills import read_prerequisites, read_skills
from askwise.errors import InputError, counted, quoted
from askwise.models.file import Contents
from askwise.numerics.arrays import Floats, Ints
from askwise.tracing.contract import Attempts
from askwise.tracing.curriculum import Curriculum

_log = logging.getLogger(__name__)
_NO_SKILL = "(none)"
_REPEATED = 0.2  # of attempts that repeat an item, for items to stand as skills


@dataclass(frozen=True)
class Course:
    items: Vocabulary
    skills: Vocabulary
    curriculum: Curriculum
    by_row: bool  # whether a table's own skills count, rather than those of its items

    @classmethod
    def learn(
        cls, answers: Responses, practice: Practice, q_matrix: Any, prerequisites: Any, encoding: str
    ) -> Course:
        items, item = answers.item.vocabulary, answers.item.codes[practice.row]
        people = len(practice.starts) - 1
        pairs = (
            pl.Series(answers.person.codes[practice.row].astype(np.int64) * len(items) + item)
            .unique()
            .to_numpy()
        )
        if q_matrix is not None:
            items, (names, skills) = read_skills(q_matrix, items, encoding)
        elif practice.skills:
            names, codes = practice.skills
            skills = np.full((len(items), codes.shape[1]), -1, np.int32)
            filled = np.flatnonzero(codes[:, 0] >= 0)[::-1]
            skills[item[filled]] = codes[filled]  # as at the first attempt that names any
        elif len(pairs) < (1 - _REPEATED) * len(item):
            _log.info(f"{answers.origin}: has no skills and its items repeat, so each item is a skill.")
            names, skills = items, np.arange(len(items), dtype=np.int32)[:, None]
        else:
            _log.warning(
                f"{answers.origin}: has no skills, so all items are taken as one. See --skill and --q-matrix."
            )
            names, skills = Vocabulary([]), np.full((len(items), 1), -1, np.int32)
        by_row = q_matrix is None and practice.skills is not None
        if (skills[:, 0] < 0).any():
            skills[skills[:, 0] < 0, 0], names = len(names), Vocabulary([*names.names, _NO_SKILL])
        needs = (
            np.zeros((0, 2), np.int32)
            if prerequisites is None
            else read_prerequisites(prerequisites, names, encoding)
        )
        counts, familiarity = (
            np.bincount(own, minlength=len(items)) * 1.0
            for own in (item, pairs % len(answers.item.vocabulary))
        )
        return cls(
            items,
            names,
            Curriculum(len(names), skills, keys_of(items), counts, familiarity / people, needs),
            by_row,
        )

    def attempts(self, answers: Responses, practice: Practice) -> Attempts:
        ids, curriculum = answers.item.vocabulary, self.curriculum
        own = answers.item.codes[practice.row]
        item = (codes := self.items.find(ids.names))[own]
        skills = curriculum.skills[item]
        skills[item < 0] = -1
        if self.by_row and practice.skills:
            given = self._known(answers.origin, practice.skills)
            width = max(given.shape[1], skills.shape[1])
            given, skills = (
                np.pad(own, [(0, 0), (0, width - own.shape[1])], constant_values=-1)
                for own in (given, skills)
            )
            skills = np.where(given[:, :1] < 0, skills, given)  # an empty cell has its item's
        (none,) = self.skills.find([_NO_SKILL])
        skills[skills[:, 0] < 0, 0] = len(self.skills) if none < 0 else none
        if codes.min() < 0:
            self._note_new(answers, codes, item, skills)
        keys = np.where(codes < 0, keys_of(ids), curriculum.keys[codes])
        trained = np.where(item < curriculum.trained, item, -1).astype(np.int32)
        return Attempts(practice.starts, trained, keys[own], skills, practice.response, practice.time)

    def _known(self, origin: str, given: Skills) -> Ints:
        codes = self.skills.find(given.names.names)
        if new := [given.names.names[at] for at in np.flatnonzero(codes < 0)]:
            _log.warning(
                f"{origin}: training lacks the skills {quoted(new)}, which are traced as one usual skill."
            )
        known = np.r_[np.where(codes < 0, len(self.skills), codes), -1].astype(np.int32)[given.codes]
        if new:  # that skill moves once, however many of them a row has
            known[(lacking := known == len(self.skills)) & (lacking.cumsum(axis=1) > 1)] = -1
            known = np.take_along_axis(known, np.argsort(known < 0, axis=1, kind="stable"), axis=1)
        return known

    def _note_new(self, answers: Responses, codes: Ints, item: Ints, skills: Ints) -> None:
        ids = answers.item.vocabulary
        if codes.max() < 0 and not (
            self.by_row and "skill" in answers.extras and (skills[:, 0] < len(self.skills)).any()
        ):
            raise InputError(
                f"{answers.origin}: the model knows none of these items ({ids.examples()}), nor their "
                "skills. "
                f"Its own are like {self.items.examples()}. Check --item, and that this is the right model."
            )
        _log.warning(
            f"{answers.origin}: {counted(int((item < 0).sum()), 'attempt')} of {len(item):,} at an "
            "item not seen in "
            f"training, such as {quoted([ids.names[codes.argmin()]])}: predicted as a usual item of "
            "its skills."
        )

    def contents(self) -> Contents:
        own = self.curriculum
        facts = {"ids": {"item": self.items.names, "skill": self.skills.names}, "by_row": self.by_row}
        codes = {"item_skills": own.skills.ravel() + 1, "prerequisites": own.prerequisites.ravel()}
        arrays = {name: values.astype(np.uint32) for name, values in codes.items()}
        return Contents(facts, arrays | {"item_counts": own.counts, "item_familiarity": own.familiarity})

    @classmethod
    def from_contents(cls, contents: Contents) -> Course:
        items, names = contents.ids("item"), contents.ids("skill")
        skills = contents.codes("item_skills", len(names) + 1).reshape(len(items), -1) - 1
        needs = contents.codes("prerequisites", len(names)).reshape(-1, 2)
        counts, familiarity = (
            contents.array(f"item_{name}", (len(items),)) for name in ("counts", "familiarity")
        )
        if skills[:, 0].min() < 0:
            raise ValueError("skills")
        curriculum = Curriculum(len(names), skills, keys_of(items), counts, familiarity, needs)
        return cls(items, names, curriculum, bool(contents.facts["by_row"]))


def keys_of(items: Vocabulary) -> Floats:
    return np.array([zlib.crc32(name.encode()) + 1 for name in items.names], float)

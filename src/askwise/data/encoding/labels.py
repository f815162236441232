"""Categories and sets: a feature for each label that training shows twice, and a last one for all others."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import polars as pl

from askwise.data.cells import JOINER, Column, Words
from askwise.data.encoding.contract import typed
from askwise.data.ids import factorize
from askwise.numerics.arrays import Ints
from askwise.numerics.matrix import Matrix


@dataclass(frozen=True, eq=False)
class Labels:
    known: pl.Series  # sorted; "" is missing
    cased: bool

    @classmethod
    def learn(cls, texts: pl.Series, counts: Ints, cased: bool) -> Self:
        codes, labels = factorize(_folded(texts, cased))
        enough = np.where((labels == "").to_numpy(), 1, 2)
        return cls(labels.filter(np.bincount(codes, counts, len(labels)) >= enough).sort(), cased)

    @classmethod
    def from_state(cls, state: Any) -> Self:
        known = pl.Series([typed(label, str) for label in typed(state["labels"], list)], dtype=pl.String)
        if known.n_unique() < len(known):
            raise ValueError("labels repeat")
        return cls(known, typed(state["cased"], bool))

    def state(self) -> dict[str, Any]:
        return {"labels": self.known.to_list(), "cased": self.cased}

    @property
    def width(self) -> int:
        return len(self.known) + 1

    def find(self, texts: pl.Series, training: bool) -> Ints:
        """The feature of each text, or −1 for none."""
        places = _folded(texts, self.cased).cast(pl.Enum(self.known), strict=False).to_physical()
        return places.cast(pl.Int32).fill_null(-1 if training else len(self.known)).to_numpy()

    def one_hot(self, words: Words, training: bool) -> Matrix:
        return Matrix.one_hot(self.find(words.texts, training)[words.codes], self.width)


@dataclass(frozen=True)
class Category:
    labels: Labels

    @classmethod
    def learn(cls, column: Column, declared: bool) -> Self:
        words = column.words
        return cls(Labels.learn(words.texts, words.counts(), _are_cased(words.texts)))

    @classmethod
    def from_state(cls, state: Any) -> Self:
        return cls(Labels.from_state(state))

    def state(self) -> dict[str, Any]:
        return self.labels.state()

    def widths(self) -> dict[str, int]:
        return {"category": self.labels.width}

    def encode(self, column: Column, training: bool) -> dict[str, Matrix]:
        return {"category": self.labels.one_hot(column.words, training)}


@dataclass(frozen=True)
class Set:
    labels: Labels
    commas: bool  # whether commas and semicolons separate members, as bars do

    @classmethod
    def learn(cls, column: Column, declared: bool) -> Self:
        owners, members = _members(column, declared)
        cased = _are_cased(members.unique())
        owners, members = _distinct(owners, _folded(members, cased))
        return cls(Labels.learn(members, column.words.counts()[owners], cased), declared)

    @classmethod
    def from_state(cls, state: Any) -> Self:
        return cls(Labels.from_state(state), typed(state["commas"], bool))

    def state(self) -> dict[str, Any]:
        return self.labels.state() | {"commas": self.commas}

    def widths(self) -> dict[str, int]:
        return {"set": self.labels.width}

    def encode(self, column: Column, training: bool) -> dict[str, Matrix]:
        owners, members = _members(column, self.commas)
        owners, members = _distinct(owners, _folded(members, self.labels.cased))
        features, width = self.labels.find(members, training), self.labels.width
        entries, repeats = np.unique((owners * width + features)[features >= 0], return_counts=True)
        rows, index = np.divmod(entries, width)
        # k unseen members share a feature: √(k/n) gives it the variance of k features of 1/√n.
        values = np.sqrt(repeats / np.bincount(owners)[rows])
        counts = np.bincount(rows, minlength=len(column.words.texts))
        return {"set": Matrix.of(counts, index, values, width)[column.words.codes]}


def _members(column: Column, commas: bool) -> tuple[Ints, pl.Series]:
    """Every member of the column's distinct cells, and the cell that it is in."""
    texts = column.words.texts
    if not column.holds_lists:
        texts = texts.str.replace_all("[|;,]" if commas else "[|]", JOINER)
    lists = texts.str.split(JOINER)
    owners, members = np.repeat(np.arange(len(lists)), lists.list.len().to_numpy()), Words.of(lists.explode())
    kept = members.filled()[members.codes]
    return owners[kept], members.texts.gather(members.codes[kept])


def _distinct(owners: Ints, members: pl.Series) -> tuple[Ints, pl.Series]:
    pairs = pl.DataFrame({"owner": owners, "member": members}).unique()
    return pairs["owner"].to_numpy(), pairs["member"]


def _folded(texts: pl.Series, cased: bool) -> pl.Series:
    return texts if cased else texts.str.to_lowercase()


def _are_cased(texts: pl.Series) -> bool:
    """Whether there are ids like aB3 and Ab3, as against slips like Home and HOME, or 7a and 7A."""
    ids = texts.filter(texts.str.contains(r"^\S*\d\S*$"))
    twins = ids.filter(ids.str.to_lowercase().is_duplicated())
    return bool(twins.str.contains(r"\p{Ll}.*\p{Lu}").any())

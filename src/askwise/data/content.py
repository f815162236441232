"""Tables with a row for each item: what it is about, and which skills it needs."""

import logging
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from askwise.data.cells import JOINER, Column, Words
from askwise.data.ids import Vocabulary
from askwise.data.roles import USUAL, find_named, headed, key
from askwise.data.table import Table, load_table, plain_column, read_ids
from askwise.data.values import parse
from askwise.data.wide_columns import SUMMARIES
from askwise.errors import quoted

_ID_HEADERS = [USUAL["item"] | {"itemname"}, {"id", "name"}, {"", "unnamed0"}]


def item_ids(table: Table) -> tuple[Vocabulary, int | None]:
    """One id for each row, and their column: one with an id header, or else a first one of distinct texts."""
    if not len(table.rows):
        raise table.error("has no rows. It needs a header, and a row for each item.")
    at = next((found[0] for keys in _ID_HEADERS if (found := headed(table, keys))), None)
    if at is None and parse(first := plain_column(table, 0), []).text.all() and first.is_unique().all():
        at = 0
    if at is None:
        logging.getLogger(__name__).warning(
            f"{table.origin}: has no item column, so its rows are 1, 2, 3 and so on."
        )
        return Vocabulary.numbered(len(table.rows)), None
    codes, ids = read_ids(table, at, "item")
    if len(ids) < len(codes):
        row = int((codes != np.arange(len(codes))).argmax())
        raise table.error(f"the item {ids.names[codes[row]]!r} has a row already. Keep one for each.", row)
    for row in (row for row, name in enumerate(ids.names) if key(name) in SUMMARIES and row >= len(ids) - 3):
        raise table.error(f"{ids.names[row]!r} is a row of totals or the like, not an item. Delete it.", row)
    return ids, at


@dataclass(frozen=True)
class Content:
    table: Table
    ids: Vocabulary

    @classmethod
    def read(cls, source: Any, encoding: str) -> Content:
        return cls(table := load_table(source, None, encoding), item_ids(table)[0])

    def _members(self, name: str) -> list[tuple[str, str]]:
        """Each item with each value of its cell. Bars separate several."""
        codes, texts = Column(self.table, find_named(self.table, name, "the rules")).words
        cells = pl.DataFrame({"item": self.ids.names, "value": texts.gather(codes)})
        cells = cells.with_columns(pl.col("value").str.replace_all(JOINER, "|").str.split("|")).explode(
            "value"
        )
        codes, texts = Words.of(cells["value"])
        return [pair for pair in zip(cells["item"], texts.gather(codes), strict=True) if pair[1]]

    def groups(self, name: str) -> dict[str, list[str]]:
        """The items of each value in a column, whatever its letter case."""
        spellings, groups = dict[str, str](), dict[str, dict[str, None]]()
        for item, value in self._members(name):
            groups.setdefault(spellings.setdefault(value.casefold(), value), {})[item] = None
        return {value: list(items) for value, items in groups.items()}

    def label(self, name: str, groups: dict[str, list[str]], given: object) -> str:
        """The value that the user means."""
        wanted = [text.casefold() for text in Vocabulary.of(given).names]
        for value in (value for value in groups if value.casefold() in wanted):
            return value
        raise self.table.error(f"no item has the {name} {given!r}. Choose among {quoted(groups, 12)}.")

    def pairs(self, name: str) -> list[tuple[str, str]]:
        return [(item, other) for item, other in self._members(name) if item != other]


def question_texts(source: Any, encoding: str, items: Vocabulary) -> dict[str, str]:
    """What to show for each item, if the table has a column such as `text` or `title`."""
    content = Content.read(source, encoding)
    if not (found := headed(content.table, {"text", "title", "prompt", "stem", "questiontext"})):
        return {}
    texts, codes = plain_column(content.table, found[0]).cast(str), items.find(content.ids.names)
    return {items.names[code]: text for code, text in zip(codes, texts, strict=True) if code >= 0 and text}

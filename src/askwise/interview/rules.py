"""What a test must and must not hold, whatever its policy."""

import copy
import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from askwise.data.content import Content
from askwise.data.ids import Vocabulary
from askwise.errors import InputError, check_share, check_whole, counted, quoted
from askwise.interview.blueprint import Blueprint, Bound
from askwise.interview.restraints import Exposure, Restraints
from askwise.numerics.arrays import Bools

_QUOTA = re.compile(r"([^:]+):(.+)=\s*(\d*)\s*(-?)\s*(\d*)\s*")


class _Limit(NamedTuple):
    """A `Bound` on ids."""

    rule: str
    items: list[str]
    least: int
    most: int | None
    family: str


class Rules:
    """Rules for `Interview` and `simulate`. Interviews that are given the same object share its exposure cap.

    Parameters
    ----------
    content
        A file or a frame with a row for each item, and the columns that the other rules name.
    quotas
        How many items of each kind: `{"topic": {"algebra": (3, 5), "geometry": 4, "*": (1, None)}}`, where
        `*` is every other value; or texts such as `"topic:algebra=3-5"` and `"topic:*=1-"`.
    one_per
        A column, each of whose values is asked at most once.
    enemies
        Groups of items, of which at most one is asked; or a column that lists each item's enemies.
    exposure
        No item is asked in more than this share of the interviews, rounded up to a whole interview.
    among
        Each question is drawn evenly among that many of the best.
    encoding
        Of the content file.
    """

    def __init__(
        self,
        content: Any = None,
        *,
        quotas: Mapping[str, Mapping[Any, Any]] | Iterable[str] | None = None,
        one_per: str | None = None,
        enemies: str | Iterable[Iterable[object]] | None = None,
        exposure: float | None = None,
        among: int = 1,
        encoding: str = "utf-8",
    ) -> None:
        check_whole("among", among, 1, 10_000)
        check_share("The exposure cap", exposure, 0.2)
        self._among, self._exposure = int(among), None if exposure is None else Exposure(float(exposure))
        self._limits, self._described = list[_Limit](), list[str]()
        if quotas or one_per or isinstance(enemies, str):
            if content is None:
                raise InputError("Rules that name a column need a table of the items. Give it as --content.")
            table = Content.read(content, encoding)
            self._described = table.ids.names
            self._limits += _quotas(table, quotas or {})
            for items in table.groups(one_per).values() if one_per else ():
                self._limits.append(_Limit(f"one item per {one_per!r}", items, 0, 1, ""))
            enemies = table.pairs(enemies) if isinstance(enemies, str) else enemies
        for group in enemies or ():
            if len(names := Vocabulary.of(group).names) < 2:
                raise InputError(f"Enemies come in groups, such as [['q1', 'q7']], and {group!r} is none.")
            self._limits.append(_Limit("no two enemies", names, 0, 1, ""))

    def count(self, log: pl.DataFrame, items: Vocabulary) -> None:
        """Count the log of earlier interviews on this bank against the exposure cap."""
        if self._exposure:
            self._exposure.follow(items)
            codes = items.find(log["item"])
            self._exposure.people += int((log["step"] == 0).sum())
            self._exposure.counts += np.bincount(codes[codes >= 0], minlength=len(items))

    def afresh(self) -> Rules:
        """The same rules, with no exposure so far."""
        rules = copy.copy(self)
        rules._exposure = self._exposure and Exposure(self._exposure.cap)
        return rules

    def apply(self, items: Vocabulary, allowed: Bools, questions: int | None) -> Restraints:
        """Refuses rules that cannot all be met."""
        length = None if questions is None else min(questions, int(allowed.sum()))
        self._check_ids(items, allowed)
        bounds = [
            Bound(
                rule,
                (codes := items.find(names))[codes >= 0],
                least,
                len(items) if most is None else most,
                family,
            )
            for rule, names, least, most, family in self._limits
        ]
        blueprint = Blueprint(bounds, len(items), length)
        if bounds and length != 0:
            blueprint.check(allowed)
        if self._exposure:
            self._exposure.follow(items)
            for bound in blueprint.bounds:
                if bound.least > self._exposure.cap * (size := int(allowed[bound.items].sum())) + 1e-9:
                    raise InputError(
                        f"With {bound.rule} from {counted(size, 'item')}, exposure is at least "
                        f"{bound.least / size:.0%}, and the cap is {self._exposure.cap:.0%}. Raise it, "
                        "or add items."
                    )
        return Restraints(self._among, blueprint if bounds else None, self._exposure, length is not None)

    def _check_ids(self, items: Vocabulary, allowed: Bools) -> None:
        known = Vocabulary(self._described)
        if (
            lacking := [items.names[code] for code in np.flatnonzero(allowed & (known.find(items.names) < 0))]
            if known
            else []
        ):
            raise InputError(
                f"The content table has no row for {counted(len(lacking), 'item')}, such as "
                f"{quoted(lacking[:3])}. "
                f"Its own ids are like {known.examples()}."
            )
        named = Vocabulary(list(dict.fromkeys(name for limit in self._limits for name in limit.items)))
        if unknown := [
            name
            for name, here, there in zip(
                named.names, items.find(named.names), known.find(named.names), strict=True
            )
            if max(here, there) < 0
        ]:
            raise InputError(
                f"The enemies {quoted(unknown)} are not items, which are like {items.examples()}. Join "
                "several with |."
            )

    def state(self) -> dict[str, Any]:
        """As JSON values, without the exposure so far."""
        exposure = self._exposure and self._exposure.cap
        return {"among": self._among, "exposure": exposure, "limits": self._limits, "items": self._described}

    @classmethod
    def from_state(cls, state: Mapping[str, Any]) -> Rules:
        rules = cls(among=state["among"], exposure=state["exposure"])
        rules._limits, rules._described = [_Limit(*limit) for limit in state["limits"]], list(state["items"])
        return rules


def _quotas(table: Content, quotas: Mapping[str, Mapping[Any, Any]] | Iterable[str]) -> Iterator[_Limit]:
    for column, wanted in (quotas if isinstance(quotas, Mapping) else _parsed(quotas)).items():
        if not isinstance(wanted, Mapping):
            raise InputError("Quotas go by column and then by value, as in {'topic': {'algebra': (3, 5)}}.")
        groups = table.groups(column)
        spans = dict.fromkeys(groups, wanted["*"]) if "*" in wanted else {}
        spans |= {table.label(column, groups, label): span for label, span in wanted.items() if label != "*"}
        apart = sum(map(len, groups.values())) == len(set().union(*groups.values()))
        for label, span in spans.items():
            least, most = span if isinstance(span, tuple | list) and len(span) == 2 else (span, span)
            check_whole(f"The least of {label!r}", least := least or 0, 0, 10**9)
            check_whole(f"The most of {label!r}", least if most is None else most, least, 10**9)
            amount = (
                f"at least {least}" if most is None else f"{least} to {most}" if least < most else str(most)
            )
            family = f"{column}:{'' if apart else label}"
            yield _Limit(
                f"{amount} of {column} {label!r}", groups[label], int(least), most and int(most), family
            )


def _parsed(texts: Iterable[str]) -> dict[str, dict[str, Any]]:
    quotas: dict[str, dict[str, Any]] = {}
    for text in [texts] if isinstance(texts, str) else texts:
        if not (match := _QUOTA.fullmatch(str(text))) or not (match[3] or match[5]):
            raise InputError(
                f"A quota is like topic:algebra=4, topic:algebra=3-5 or topic:*=1-, not {text!r}."
            )
        least, most = (int(number) if number else None for number in (match[3], match[5]))
        if match[2].strip() in (own := quotas.setdefault(match[1].strip(), {})):
            raise InputError(f"There are two quotas for {match[2].strip()!r}. Give one, such as =2-5.")
        own[match[2].strip()] = least, most if match[4] else least
    return quotas

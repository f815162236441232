"""Which column plays which part."""

import re
from collections.abc import Container, Mapping, Sequence

from askwise.data.table import Table
from askwise.errors import quoted


def _with_ids(*words: str) -> set[str]:
    return {word + ending for word in words for ending in ("", "id")}


USUAL = {
    "person": _with_ids(
        "person",
        "user",
        "student",
        "pupil",
        "learner",
        "candidate",
        "examinee",
        "respondent",
        "participant",
        "customer",
    )
    | {"uid", "anonstudentid", "subjectid"},
    "item": _with_ids("item", "question", "movie", "film", "problem", "exercise", "product", "book", "joke"),
    "response": {"response", "rating", "correct", "iscorrect", "outcome", "answer", "score", "label", "resp"},
    "time": {"timestamp"},  # a column called just "time" is often a duration
    "skill": _with_ids("skill", "kc") | {"skills", "skillname"},
}
REQUIRED = ("person", "item", "response")


def key(name: str) -> str:
    """A header without its case, spaces and punctuation."""
    return re.sub(r"[\W_]", "", name.casefold())


def headed(table: Table, keys: set[str]) -> list[int]:
    return [at for at, name in enumerate(table.names) if key(name) in keys]


def matching(names: Sequence[str], name: str) -> list[int]:
    """The headers that are this name, exactly or else in another spelling."""
    exact = [at for at, own in enumerate(names) if own == name]
    return exact or [at for at, own in enumerate(names) if key(own) == key(name)]


def find_named(table: Table, name: str, flag: str) -> int:
    """The column that the user named."""
    found = matching(table.names, name)
    if not found:
        raise table.error(f"has no column {name!r} for {flag}. Choose among {quoted(table.names, 12)}.")
    if len(found) > 1:
        raise table.error(f"{len(found)} columns are called {name!r}. Rename all but one.")
    return found[0]


def find_roles(
    table: Table, named: Mapping[str, str], wanted: Sequence[str], context: Container[int] = ()
) -> dict[str, int]:
    """The column of each wanted role in a long table: the one named, or else the one with a usual header."""
    roles = {role: find_named(table, name, f"--{role}") for role, name in named.items() if role in wanted}
    if len(set(roles.values())) < len(roles):
        raise table.error(f"one column was given two roles among {', '.join(roles)}. Name another for each.")
    for role in (role for role in wanted if role not in roles):
        found = [at for at in headed(table, USUAL[role]) if at not in roles.values()]
        if role in REQUIRED:  # a column named as context is the last choice
            found = [at for at in found if at not in context] or found
        if len(found) == 1 or (found and role not in REQUIRED):  # a skill's id and its name say the same
            roles[role] = found[0]
        elif found:
            names = [table.names[at] for at in found]
            raise table.error(f"the {role} could be any of {quoted(names)}. Choose one with --{role} COLUMN.")
    if lacking := [role for role in wanted if role in REQUIRED and role not in roles]:
        raise table.error(_advice(table, lacking))
    return {role: roles[role] for role in wanted if role in roles}


def _advice(table: Table, lacking: list[str]) -> str:
    advice = f"cannot tell which column is the {' or the '.join(lacking)} among {quoted(table.names, 12)}. "
    advice += f"Add {' '.join(f'--{role} COLUMN' for role in lacking)}."
    if "item" in lacking:
        advice += " If there is one column per item, add --wide."
    if "item" in lacking and "person" in lacking:
        names = [*REQUIRED, *(f"other{k}" for k in range(1, 4))][: max(len(table.names), 2)]
        advice += f" If the file has no header, name every column, as in --columns {','.join(names)}."
    return advice

"""The releases of MovieLens, and a reader for each of their files."""

import os
import zipfile
from pathlib import Path
from typing import NamedTuple

import polars as pl

from askwise.data.lines import File, Lines, read_blocks, read_lines
from askwise.errors import InputError, quoted

Folder = str | os.PathLike[str] | zipfile.Path


class Release(NamedTuple):
    md5: str  # of the zip, as GroupLens publishes it
    size: int  # ratings
    folder: str  # inside the zip
    ratings: str = "ratings.csv"
    items: str = "movies.csv"
    people: str | None = None
    encoding: str = "utf-8"

    def files(self) -> list[str]:
        return [file for file in (self.ratings, self.items, self.people) if file]


_DAT = "ratings.dat", "movies.dat"
RELEASES = {
    "100k": Release(
        "0e33842e24a9c977be4e0107933c0723", 100_000, "ml-100k", "u.data", "u.item", "u.user", "latin-1"
    ),
    "1m": Release("c4d9eecfca2ab87c1945afe126590906", 1_000_209, "ml-1m", *_DAT, "users.dat", "latin-1"),
    "10m": Release("ce571fd55effeba0271552578f2648bd", 10_000_054, "ml-10M100K", *_DAT),
    "20m": Release("cd245b17a1ae2cc31bb14903e1204af3", 20_000_263, "ml-20m"),
    "25m": Release("6b51fb2759a8657d3bfcbfc42b592ada", 25_000_095, "ml-25m"),
    "32m": Release("d472be332d4daa821edc399621853b57", 32_000_204, "ml-32m"),
}

# What the flags in u.item and the codes in users.dat stand for, from the releases' READMEs.
_GENRES = (
    "Action,Adventure,Animation,Children's,Comedy,Crime,Documentary,Drama,Fantasy,Film-Noir,Horror,Musical,"
    "Mystery,Romance,Sci-Fi,Thriller,War,Western"
)
_OCCUPATIONS = (
    "other,academic/educator,artist,clerical/admin,college/grad student,customer service,doctor/health care,"
    "executive/managerial,farmer,homemaker,K-12 student,lawyer,programmer,retired,sales/marketing,scientist,"
    "self-employed,technician/engineer,tradesman/craftsman,unemployed,writer"
)
_ALTERED = "is not as GroupLens publishes it. Unpack the release again."


def find_release(name: str) -> Release:
    if name not in RELEASES:
        raise InputError(f"There is no MovieLens release called {name!r}. Choose among {quoted(RELEASES)}.")
    return RELEASES[name]


def read_ratings(folder: Folder, name: str) -> pl.DataFrame:
    """person, item, rating and timestamp, in the file's order."""
    file = find_release(name).ratings
    separator = {"u.data": "\t", "ratings.dat": "::", "ratings.csv": ","}[file]
    parts = []
    for block in read_blocks(_inside(folder, file)):
        person, item, rating, timestamp = _rows(block).fields(separator, 4, _ALTERED)
        columns = {"person": person.whole("an id"), "item": item.whole("an id")}
        seconds = timestamp.whole("a time", 2**63 - 1)
        parts.append(pl.DataFrame({**columns, "rating": rating.real("a rating"), "timestamp": seconds}))
    return pl.concat(parts)


def read_people(folder: Folder, name: str) -> pl.DataFrame | None:
    """person, age, sex, occupation and zone, or None for a release that does not describe its people."""
    release = find_release(name)
    if release.people is None:
        return None
    lines = read_lines(_inside(folder, release.people), release.encoding).filled()
    if release.people == "u.user":
        person, age, sex, job, postcode = lines.fields("|", 5, _ALTERED)
        occupation = job.text
    else:
        person, sex, age, job, postcode = lines.fields("::", 5, _ALTERED)
        names = pl.Series(_OCCUPATIONS.split(","))
        occupation = names.gather(job.whole("an occupation", len(names) - 1))
    return pl.DataFrame(
        {
            "person": person.whole("an id"),
            "age": age.whole("an age"),
            "sex": sex.text,
            "occupation": occupation,
            "zone": "zone "
            + postcode.text.str.extract(r"^(\d)"),  # null for Canada's, which start with a letter
        }
    )


def read_items(folder: Folder, name: str) -> pl.DataFrame:
    """item, title, year and genres."""
    release = find_release(name)
    lines = _rows(read_lines(_inside(folder, release.items), release.encoding))
    if release.items == "u.item":
        item, title, genres = _flagged_items(lines)
    elif release.items == "movies.dat":
        item, title, genres = _listed_items(lines, "::")
    else:
        item, title, genres = _listed_items(lines, ",")
        title = title.str.replace(r'^"(.*)"$', "$1").str.replace_all('""', '"', literal=True)
    return pl.DataFrame(
        {
            "item": item.whole("an id"),
            "title": title.str.strip_chars(),
            "year": title.str.extract(r".*\((\d{4})\)").cast(pl.Int32),  # the last: a title may hold another
            "genres": genres.replace(["", "(no genres listed)"], None),
        }
    )


def _flagged_items(lines: Lines) -> tuple[Lines, pl.Series, pl.Series]:
    names = _GENRES.split(",")
    item, title, *others = lines.fields("|", 6 + len(names), _ALTERED)  # two dates, a link and "unknown" too
    flags = pl.DataFrame([flag.whole("a genre's flag", 1) for flag in others[4:]], names, orient="col")
    named = [pl.when(pl.col(genre) == 1).then(pl.lit(genre)) for genre in names]
    return item, title.text, flags.select(pl.concat_str(named, separator="|", ignore_nulls=True)).to_series()


def _listed_items(lines: Lines, separator: str) -> tuple[Lines, pl.Series, pl.Series]:
    """Only the title can hold the separator, so it is all that lies between the first and the last."""
    item, title, genres = lines.text.str.extract_groups(
        f"^(.*?){separator}(.*){separator}(.*)$"
    ).struct.unnest()
    lines.require(item.is_not_null(), _ALTERED)
    return lines.holding(item), title, genres


def _inside(folder: Folder, file: str) -> File:
    return (folder if isinstance(folder, zipfile.Path) else Path(folder)) / file


def _rows(lines: Lines) -> Lines:
    """Without blank lines, or the header of a CSV file."""
    return lines.where(lines.numbers > lines.origin.endswith(".csv")).filled()

"""The MovieLens ratings (GroupLens; Harper and Konstan 2015), downloaded on first use."""

import logging
import os
import zipfile
from pathlib import Path
from typing import NamedTuple

import polars as pl

from askwise.data.download import cache_folder, check_md5, download
from askwise.data.movielens_files import Folder, find_release, read_items, read_people, read_ratings

URL = "https://files.grouplens.org/datasets/movielens"
_log = logging.getLogger(__name__)


class MovieLens(NamedTuple):
    ratings: pl.DataFrame  # person, item, rating, timestamp
    people: pl.DataFrame | None  # person, age, sex, occupation, zone
    items: pl.DataFrame  # item, title, year, genres


def movielens(
    name: str = "100k", folder: str | os.PathLike[str] | None = None, *, url: str = URL
) -> MovieLens:
    """A release of MovieLens: its ratings, its people if it describes them, and its films.

    Parameters
    ----------
    name
        "100k", "1m", "10m", "20m", "25m" or "32m".
    folder
        Holds the release's zip or its unpacked files, or else receives the zip.
        By default it is askwise's folder in the user's cache.
    url
        The address of the folder that the zip is downloaded from.
    """
    release = find_release(name)
    folder = cache_folder() if folder is None else Path(folder).expanduser()
    for unpacked in folder / release.folder, folder:
        if all((unpacked / file).is_file() for file in release.files()):
            return _read(unpacked, name)

    archive = folder / f"ml-{name}.zip"
    if archive.exists():
        check_md5(archive, release.md5)
    else:
        _log.warning(
            f"Downloading MovieLens {name} to {archive}. GroupLens allows research use with a citation of "
            "Harper and Konstan (2015); see the README in the zip before commercial use or redistribution."
        )
        download(f"{url.rstrip('/')}/{archive.name}", archive, release.md5)
    with zipfile.ZipFile(archive) as members:
        return _read(zipfile.Path(members, f"{release.folder}/"), name)


def _read(folder: Folder, name: str) -> MovieLens:
    data = MovieLens(read_ratings(folder, name), read_people(folder, name), read_items(folder, name))
    # Releases share their files' names, and unpacked files have no checksum.
    if (found := data.ratings.height) != (size := find_release(name).size):
        _log.warning(f"{folder}: has {found:,} ratings, where MovieLens {name} has {size:,}.")
    return data

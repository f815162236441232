"""Fetching a published file whose checksum is known."""

import hashlib
import os
from collections.abc import Iterator
from http.client import HTTPException
from pathlib import Path
from urllib.error import HTTPError
from urllib.request import urlopen

from askwise.data.writing import replacing
from askwise.errors import InputError

MOST_BYTES = 500_000_000
TIMEOUT = 60.0  # seconds of silence


def cache_folder() -> Path:
    base = os.environ.get("XDG_CACHE_HOME") or os.environ.get("LOCALAPPDATA") or Path.home() / ".cache"
    return Path(base) / "askwise"


def download(url: str, path: Path, md5: str) -> None:
    """`path` appears only once it is whole and has the checksum."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(
            f"{path.parent}: cannot be created: {error.strerror}. Name another folder."
        ) from None
    advice = f"Try again, or fetch it yourself and save it as {path}."
    digest, size = _md5(), 0
    with replacing(path) as file:
        for chunk in _chunks(url, advice):
            if (size := size + len(chunk)) > MOST_BYTES:
                raise InputError(f"{url}: has over {MOST_BYTES:,} bytes, so it is another file. {advice}")
            digest.update(chunk)
            file.write(chunk)
        if digest.hexdigest() != md5:
            raise InputError(f"{url}: lacks the publisher's MD5 checksum, so it was not kept. {advice}")


def check_md5(path: Path, md5: str) -> None:
    try:
        with path.open("rb") as file:
            found = hashlib.file_digest(file, _md5).hexdigest()
    except OSError as error:
        raise InputError(f"{path}: cannot be read: {error.strerror}. Check the path.") from None
    if found != md5:
        raise InputError(
            f"{path}: lacks the publisher's MD5 checksum. Delete it, and it is downloaded again."
        )


def _md5() -> hashlib._Hash:
    return hashlib.md5(usedforsecurity=False)  # else Python in FIPS mode refuses


def _chunks(url: str, advice: str) -> Iterator[bytes]:
    """Apart from the writing, so that a fault of the network is not blamed on the disk."""
    try:
        with urlopen(url, timeout=TIMEOUT) as reply:
            while chunk := reply.read(1 << 20):
                yield chunk
    except (OSError, HTTPException, ValueError) as error:
        if isinstance(error, HTTPError):
            error.close()
        raise InputError(
            f"{url}: cannot be downloaded: {getattr(error, 'reason', error)}. {advice}"
        ) from None

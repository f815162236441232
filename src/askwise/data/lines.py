"""Text files in formats of their own, read a block at a time, with the line's number in every error."""

import gzip
import io
import os
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import polars as pl

from askwise.errors import InputError, quoted
from askwise.numerics.arrays import Bools, Floats, Ints

File = str | os.PathLike[str] | zipfile.Path
BLOCK = 1 << 22  # characters. Splitting takes many times the text's size, so it is done in blocks


@dataclass(frozen=True)
class Lines:
    """Lines of a file, or parts of them."""

    origin: str  # what messages call the file
    text: pl.Series
    numbers: Ints  # of the line that each text is on

    def __len__(self) -> int:
        return len(self.text)

    def __getitem__(self, at: Ints | slice) -> Lines:
        return Lines(self.origin, self.text[at], self.numbers[at])

    @classmethod
    def joined(cls, parts: Sequence[Lines]) -> Lines:
        numbers = np.concatenate([part.numbers for part in parts])
        return cls(parts[0].origin, pl.concat(part.text for part in parts), numbers)

    def holding(self, text: pl.Series) -> Lines:
        return replace(self, text=text)

    def where(self, kept: pl.Series | Bools) -> Lines:
        return Lines(self.origin, self.text.filter(pl.Series(kept)), self.numbers[np.asarray(kept)])

    def filled(self) -> Lines:
        return self.where(self.text != "")

    def require(self, sound: pl.Series | Bools, complaint: str) -> None:
        """Refuse the first text that is not sound. A null is not."""
        if len(faults := pl.Series(sound).fill_null(False).not_().arg_true()):
            at = faults[0]
            raise InputError(f"{self.origin}, line {self.numbers[at]}: {quoted([self.text[at]])} {complaint}")

    def split(self, separator: str) -> tuple[Lines, Ints]:
        """All the parts, and how many each text has."""
        return self._flattened(self.text.str.split(separator))

    def words(self) -> tuple[Lines, Ints]:
        """As `split`, at runs of spaces and tabs, for texts that are not blank."""
        if self.text.str.contains(r"\t|  ").any():
            return self._flattened(self.text.str.extract_all(r"[^ \t]+"))
        return self.split(" ")  # several times as fast as the pattern

    def fields(self, separator: str | None, width: int, complaint: str) -> list[Lines]:
        """The columns of texts that each have `width` parts, or words if there is no separator."""
        parts, counts = self.words() if separator is None else self.split(separator)
        self.require(counts == width, complaint)
        return [self.holding(parts.text.gather_every(width, k)) for k in range(width)]

    def whole(self, what: str, most: int = 2**31 - 2) -> Ints:
        values = self.text.cast(pl.Int64, strict=False)
        self.require(values.is_between(0, most), f"is not {what}. Use a whole number from 0 to {most:,}.")
        return values.to_numpy().astype(np.int32 if most < 2**31 else np.int64)

    def real(self, what: str) -> Floats:
        values = self.text.cast(pl.Float32, strict=False)
        self.require(values.is_finite(), f"is not {what}. Use a number such as 0.5, within ±3.4e38.")
        return values.to_numpy(writable=True)

    def _flattened(self, parts: pl.Series) -> tuple[Lines, Ints]:
        counts = parts.list.len().to_numpy().astype(np.int64)
        return Lines(self.origin, parts.explode(), np.repeat(self.numbers, counts)), counts


def firsts(counts: Ints) -> Ints:
    """Where each text's parts begin among all the parts."""
    return np.cumsum(counts) - counts


def read_blocks(path: File, encoding: str = "utf-8", advice: str = "", size: int = 0) -> Iterator[Lines]:
    """Every line of a plain file, a .gz or a member of a zip, without the spaces around it.

    `advice` is for a file that is not text. An empty file gives one block with no lines.
    """
    source = path if isinstance(path, zipfile.Path) else Path(path)
    try:
        with source.open("rb") as raw:
            unpacked = gzip.GzipFile(fileobj=raw) if source.name.lower().endswith(".gz") else raw
            with io.TextIOWrapper(unpacked, "utf-8-sig" if encoding == "utf-8" else encoding) as file:
                first = 1
                while (block := file.read(size or BLOCK) + file.readline()) or first == 1:
                    text = _lines(block)
                    yield Lines(str(source), text, np.arange(first, first + len(text)))
                    first += max(len(text), 1)
    except UnicodeError:
        raise InputError(
            f"{source}: is not {encoding} text. {advice or 'Unpack or copy it again.'}"
        ) from None
    except EOFError, zlib.error, gzip.BadGzipFile:
        raise InputError(f"{source}: is not a whole gzip file. Compress or copy it again.") from None
    except OSError as error:
        raise InputError(f"{source}: cannot be read: {error.strerror or error}. Check the path.") from None


def read_lines(path: File, encoding: str = "utf-8") -> Lines:
    return Lines.joined(list(read_blocks(path, encoding)))


def _lines(block: str) -> pl.Series:
    if "\0" in block:  # small binary numbers are valid UTF-8
        raise UnicodeError
    table = pl.read_csv(f"line\n{block}".encode(), separator="\0", quote_char=None, infer_schema=False)
    return table.to_series().fill_null("").str.strip_chars()
